package io.sluice.bench.ingress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.sluice.api.name.ActorName;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Running Actors who take turns. Safe for any thread. */
final class Actors {
    /** What a request names, and the answer that only that Actor gives. */
    record Target(String header, ByteBuf answer) {}

    private static final int SKEWED_TURNS = 1_000_000;

    private final List<Target> targets;
    private final AtomicInteger turn = new AtomicInteger();

    private Actors(List<Target> targets) {
        this.targets = targets;
    }

    static Actors named(List<ActorName> names) {
        return new Actors(names.stream().map(Actors::target).toList());
    }

    /** The same Actors in random turns, where the one of rank n comes about 1/n as often as the first. */
    Actors skewed() {
        return new Actors(new Random(0)
                .doubles(SKEWED_TURNS)
                .mapToObj(chance -> targets.get((int) Math.pow(targets.size(), chance) - 1))
                .toList());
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
