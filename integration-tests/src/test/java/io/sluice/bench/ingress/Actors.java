package io.sluice.bench.ingress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.sluice.api.name.ActorName;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Running Actors who take turns. Safe for any thread. */
final class Actors {
    /** What a request names, and the answer that only that Actor gives. */
    record Target(String header, ByteBuf answer) {}

    private final List<Target> targets;
    private final AtomicInteger turn = new AtomicInteger();

    Actors(List<ActorName> names) {
        targets = names.stream().map(Actors::target).toList();
    }

    List<Target> all() {
        return targets;
    }

    Target next() {
        return targets.get(turn.getAndIncrement() % targets.size());
    }

    private static Target target(ActorName name) {
        String greeting = "Hello from " + name + ", a stand-in Actor\n";
        return new Target(name.toString(), Unpooled.wrappedBuffer(greeting.getBytes(UTF_8)));
    }
}
