package io.sluice.bench.edge;

import io.grpc.Metadata;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Load;
import io.sluice.proto.effective.EffectiveRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Streams to one server, each of which holds the policies of its own range of Actors and has one operation in flight.
 * Only even Actors are updated and only odd ones are added, so an update goes to one stream.
 */
final class Fleet implements AutoCloseable {
    static final int STREAMS = 20;

    // A peer answers a request in one message, which has to stay under gRPC's 4 MiB.
    private static final int NAMES_PER_REQUEST = 5000;

    private final EdgeStack stack;
    private final XdsServer server;
    private final int names;
    private final List<Member> members = new ArrayList<>();

    /** Its operations follow one another, so its state needs no lock. */
    final class Member {
        private final Subscriber stream = stack.connect(server, new Metadata());
        private final SplittableRandom random = new SplittableRandom(members.size());
        private final int first = members.size() * names;
        private List<String> extra = List.of();

        /** Subscribes to a name from anywhere else in the store, and drops the one before, so the set keeps its size. */
        CompletableFuture<Void> subscribe() {
            int actors = stack.feed().actors();
            String name = Population.resourceName((first + names + random.nextInt(actors - names)) % actors | 1);
            if (extra.contains(name)) {
                return subscribe();
            }
            var request = stream.request().addResourceNamesSubscribe(name).addAllResourceNamesUnsubscribe(extra);
            extra = List.of(name);
            return stream.ask(
                    request,
                    resource -> resource.hasResource() && resource.getName().equals(name));
        }

        /** Has the server change one of the stream's policies. */
        CompletableFuture<Void> update() {
            int actor = first + (random.nextInt(names) & ~1);
            EffectiveRecord record = Population.revise(actor, Population.USUAL_RULES);
            CompletableFuture<Void> heard = stream.expect(Population.resourceName(actor), record.getPolicy());
            server.changes().accept(actor, record);
            return heard;
        }
    }

    /** Returns once every stream has been sent its {@code names} policies. */
    Fleet(EdgeStack stack, XdsServer server, int names) {
        this.stack = stack;
        this.server = server;
        this.names = names;
        while (members.size() < STREAMS) {
            members.add(new Member());
        }
        for (int done = 0; done < names; done += NAMES_PER_REQUEST) {
            int from = done;
            int to = Math.min(names, done + NAMES_PER_REQUEST);
            Subscriber.awaitAll(members.stream()
                    .map(member ->
                            member.stream.subscribe(Population.resourceNames(member.first + from, member.first + to))));
        }
    }

    /** Repeats the operation on every stream for {@code length}, and charges it with the server's CPU. */
    Cost run(Function<Member, CompletableFuture<Void>> operation, Duration length) throws Exception {
        Load load = new Load(members.stream()
                .<Load.Lane>map(member -> () -> operation.apply(member))
                .toList());
        return new CpuMeter(server.process()).measure(() -> load.runFor(length));
    }

    @Override
    public void close() {
        members.forEach(member -> member.stream.close());
    }
}
