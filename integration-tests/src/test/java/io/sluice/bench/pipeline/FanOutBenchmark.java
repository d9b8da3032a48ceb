package io.sluice.bench.pipeline;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.ManagedChannel;
import io.sluice.api.name.LogPosition;
import io.sluice.api.name.Uid;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.load.Latencies;
import io.sluice.bench.load.Pace;
import io.sluice.bench.load.Rounds;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.DocumentChange;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.publisher.Publisher;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * The time from publishing a shared document until an edge serves it to all of an atespace's running Actors, and how much
 * longer the revocations of another atespace's Actors take meanwhile. Both atespaces are in every partition.
 */
public final class FanOutBenchmark implements Benchmark {
    private static final String TIME = "fanout";
    private static final String DELAY = "fanout-revoke";
    private static final double MOST_SECONDS = 10;
    private static final double MOST_DELAY_MILLIS = 100;

    private static final String FLEET = "fleet";
    private static final int ACTORS = 100_000;
    private static final int WITNESSES = 20;
    private static final int REVOCATIONS_PER_SECOND = 25;
    private static final int QUIET_REVOCATIONS = 30;
    // Enough for a fan-out that takes half as long again as it may.
    private static final int TUNNELS = QUIET_REVOCATIONS + 15 * REVOCATIONS_PER_SECOND;
    private static final int WARM_UP_ROUNDS = 3;
    private static final Duration POLL = Duration.ofMillis(50);

    private record Round(double seconds, Latencies before, Latencies during) {
        /** From an ordinary revocation without a fan-out to nearly the worst during one. */
        double delayMillis() {
            return during.percentile(99) - before.percentile(50);
        }
    }

    @Override
    public List<String> rows() {
        return List.of(TIME, DELAY);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        List<Round> rounds;
        try (Lifetime lifetime = new Lifetime()) {
            rounds = Rounds.after(WARM_UP_ROUNDS, lifetime.own(new Fleet(Stack.start(lifetime, dir, true)))::round);
        }
        report.addAtMost(
                MOST_SECONDS, TIME, "s", rounds.stream().map(Round::seconds).toList());
        report.addAtMost(
                MOST_DELAY_MILLIS,
                DELAY,
                "ms",
                rounds.stream().map(Round::delayMillis).toList());
    }

    /** The Actors of both atespaces. Confined to the main thread, but for {@link #fanOut}. */
    private static final class Fleet implements AutoCloseable {
        private final Stack stack;
        private final Publisher publisher;
        private final List<EgressRule> rules;
        private final List<ScriptedActor> witnesses;
        private final List<ScriptedActor> singles;
        private final List<HeldTunnel> tunnels;
        private final ManagedChannel resolver;
        private final Instant createdAt = Instant.now();
        private long version;
        private int revoked;

        Fleet(Stack stack) throws InterruptedException {
            this.stack = stack;
            publisher = stack.sluice().publisher();
            rules = stack.sluice().origin().rules();
            List<ScriptedActor> members = stack.run(FLEET, ACTORS);
            witnesses = IntStream.rangeClosed(1, WITNESSES)
                    .mapToObj(i -> members.get(i * (ACTORS / WITNESSES) - 1))
                    .toList();
            singles = stack.run("single", TUNNELS);
            tunnels = new ArrayList<>(stack.hold(singles));
            resolver = stack.sluice()
                    .transport()
                    .channel(stack.resolver().address())
                    .build();
        }

        Round round() throws Exception {
            tunnels.subList(0, revoked).clear();
            tunnels.addAll(0, stack.hold(singles.subList(0, revoked)));
            revoked = 0;
            List<HeldTunnel> witnessing = stack.hold(witnesses);
            Latencies before = revokeUntil(() -> revoked == QUIET_REVOCATIONS);

            long startNanos = System.nanoTime();
            CompletableFuture<Long> endNanos = CompletableFuture.supplyAsync(this::fanOut);
            Latencies during = revokeUntil(() -> endNanos.isDone() || revoked == TUNNELS);
            double seconds = (endNanos.get(Stack.PATIENCE.toSeconds(), TimeUnit.SECONDS) - startNanos) / 1e9;
            // A cut that comes after the resolver's and the edge's word shows that the word was early.
            for (HeldTunnel witness : witnessing) {
                witness.revokedAt(startNanos);
                seconds = Math.max(seconds, witness.millisToCut() / 1e3);
            }
            return new Round(seconds, before, during);
        }

        @Override
        public void close() {
            resolver.shutdownNow();
        }

        private Latencies revokeUntil(BooleanSupplier done) {
            int first = revoked;
            List<CompletableFuture<LogPosition>> sent = new ArrayList<>();
            for (Pace pace = new Pace(REVOCATIONS_PER_SECOND); !done.getAsBoolean(); revoked++) {
                tunnels.get(revoked).revokedAt(pace.next());
                sent.add(publisher.publish(singles.get(revoked).allow(rules)));
            }
            sent.forEach(CompletableFuture::join);
            return HeldTunnel.awaitCuts(tunnels.subList(first, revoked));
        }

        /** Changes the shared document, and returns the {@link System#nanoTime} at which the edge served it to all. */
        private long fanOut() {
            DocumentChange document = DocumentChange.put(FLEET, new Uid(FLEET), createdAt, ++version, rules);
            long offset = publisher
                    .publish(new SharedMutation(FLEET, List.of(document), new Provenance("bench", "", Instant.now())))
                    .join();
            DescribeAtespaceRequest request = DescribeAtespaceRequest.newBuilder()
                    .setAtespace(FLEET)
                    .setMinSharedPosition(offset + 1)
                    .build();
            AtespaceDescription atespace;
            do {
                Uninterruptibles.sleepUninterruptibly(POLL);
                atespace = ActorDirectoryGrpc.newBlockingStub(resolver).describeAtespace(request);
            } while (atespace.getFanOutPending());
            List<Long> offsets = atespace.getPositionsList();
            stack.awaitServed(IntStream.range(0, Stack.PARTITIONS)
                    .mapToObj(partition -> new LogPosition(partition, offsets.get(partition)))
                    .toList());
            return System.nanoTime();
        }
    }
}
