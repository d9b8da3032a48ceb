package io.sluice.bench;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.ManagedChannel;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.api.name.Uid;
import io.sluice.cli.demo.Download;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.DocumentChange;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.pep.client.EdgeReader;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.substrate.EgressRule;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The time from publishing a shared document until an edge serves it to all of an atespace's running Actors, and how much
 * longer the revocations of another atespace's Actors take meanwhile. Both atespaces are in every partition.
 */
final class FanOutBenchmark implements Benchmark {
    private static final String TIME = "fanout";
    private static final String DELAY = "fanout-revoke";
    private static final double MOST_SECONDS = 10;
    private static final double MOST_DELAY_MILLIS = 100;

    private static final String FLEET = "fleet";
    private static final int ACTORS = 100_000;
    private static final int WITNESSES = 20;
    private static final int PARTITIONS = 4;
    private static final int REVOCATIONS_PER_SECOND = 25;
    private static final int QUIET_REVOCATIONS = 30;
    // Enough for a fan-out that takes half as long again as it may.
    private static final int TUNNELS = QUIET_REVOCATIONS + 15 * REVOCATIONS_PER_SECOND;
    private static final int WARM_UP_ROUNDS = 3;
    private static final int ROUNDS = 3;
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private record Round(double seconds, List<Double> quietMillis, List<Double> busyMillis) {
        /** From an ordinary revocation without a fan-out to nearly the worst during one. */
        double delayMillis() {
            return Quantiles.percentiles().index(99).compute(busyMillis)
                    - Quantiles.median().compute(quietMillis);
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%.2f s; revocations: p50 %.1f ms before, and in %d during, p50 %.1f ms and at most %.1f ms",
                    seconds,
                    Quantiles.median().compute(quietMillis),
                    busyMillis.size(),
                    Quantiles.median().compute(busyMillis),
                    Collections.max(busyMillis));
        }
    }

    @Override
    public List<String> rows() {
        return List.of(TIME, DELAY);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        List<Round> rounds = new ArrayList<>();
        try (KafkaProcess kafka = new KafkaProcess(dir, true);
                Deployment sluice = new Deployment(dir, kafka.settings(), PARTITIONS, "");
                Fleet fleet = new Fleet(sluice)) {
            for (int i = -WARM_UP_ROUNDS; i < ROUNDS; i++) {
                Round round = fleet.round();
                System.err.println((i < 0 ? "warm-up: " : "round: ") + round);
                if (i >= 0) {
                    rounds.add(round);
                }
            }
        }
        report.addAtMost(
                MOST_SECONDS, TIME, "s", rounds.stream().map(Round::seconds).toList());
        report.addAtMost(
                MOST_DELAY_MILLIS,
                DELAY,
                "ms",
                rounds.stream().map(Round::delayMillis).toList());
    }

    /** The running deployment. Confined to the main thread, but for {@link #fanOut}. */
    private static final class Fleet implements AutoCloseable {
        private final Deployment sluice;
        private final List<EgressRule> rules;
        private final HeldTunnels tunnels;
        private final List<ScriptedActor> witnesses;
        private final List<ScriptedActor> singles = actors("single", TUNNELS);
        private final List<Download> downloads;
        private final ManagedChannel resolver;
        private final EdgeReader edge;
        private final Instant createdAt = Instant.now();
        private long version;
        private int revoked;

        Fleet(Deployment sluice) throws InterruptedException {
            this.sluice = sluice;
            Role resolverRole = sluice.startResolver();
            Role edgeRole = sluice.startEdge();
            Role gateway = sluice.startEgress(List.of(edgeRole.address()));
            Stream.of(resolverRole, edgeRole, gateway).forEach(Role::awaitReady);
            rules = sluice.origin().rules();
            List<ScriptedActor> members = actors(FLEET, ACTORS);
            sluice.publish(
                    edgeRole,
                    Stream.concat(members.stream(), singles.stream())
                            .map(actor -> actor.runWith(rules))
                            .toList());
            witnesses = IntStream.rangeClosed(1, WITNESSES)
                    .mapToObj(i -> members.get(i * (ACTORS / WITNESSES) - 1))
                    .toList();
            tunnels = new HeldTunnels(sluice, gateway);
            downloads = new ArrayList<>(tunnels.open(singles));
            resolver = sluice.transport().channel(resolverRole.address()).build();
            edge = EdgeReader.connect(List.of(edgeRole.address()), sluice.transport());
        }

        Round round() throws Exception {
            for (int i = 0; i < revoked; i++) {
                downloads.set(i, tunnels.open(singles.get(i)));
            }
            revoked = 0;
            List<Download> witnessing = tunnels.open(witnesses);
            List<Double> quiet = revokeUntil(() -> revoked == QUIET_REVOCATIONS);

            long startNanos = System.nanoTime();
            CompletableFuture<Long> endNanos = CompletableFuture.supplyAsync(this::fanOut);
            List<Double> busy = revokeUntil(() -> endNanos.isDone() || revoked == TUNNELS);
            double seconds = (endNanos.get(PATIENCE.toSeconds(), TimeUnit.SECONDS) - startNanos) / 1e9;
            // A cut that comes after the resolver's and the edge's word shows that the word was early.
            for (Download witness : witnessing) {
                seconds = Math.max(seconds, Cuts.millisToCut(witness, startNanos) / 1e3);
            }
            return new Round(seconds, quiet, busy);
        }

        @Override
        public void close() {
            edge.close();
            resolver.shutdownNow();
        }

        private List<Double> revokeUntil(BooleanSupplier done) throws Exception {
            int first = revoked;
            List<Long> dueNanos = new ArrayList<>();
            List<CompletableFuture<LogPosition>> sent = new ArrayList<>();
            for (long due = System.nanoTime(); !done.getAsBoolean(); ) {
                due += TimeUnit.SECONDS.toNanos(1) / REVOCATIONS_PER_SECOND;
                Cuts.parkUntil(due);
                dueNanos.add(due);
                sent.add(sluice.publisher().publish(singles.get(revoked++).allow(rules)));
            }
            sent.forEach(CompletableFuture::join);
            List<Double> millis = new ArrayList<>();
            for (int i = 0; i < dueNanos.size(); i++) {
                millis.add(Cuts.millisToCut(downloads.get(first + i), dueNanos.get(i)));
            }
            return millis;
        }

        /** Changes the shared document, and returns the {@link System#nanoTime} at which the edge served it to all. */
        private long fanOut() {
            DocumentChange document = DocumentChange.put(FLEET, new Uid(FLEET), createdAt, ++version, rules);
            long offset = sluice.publisher()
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
            List<LogPosition> positions = IntStream.range(0, PARTITIONS)
                    .mapToObj(partition -> new LogPosition(partition, offsets.get(partition)))
                    .toList();
            if (!edge.awaitPositions(positions, PATIENCE)) {
                throw new AssertionError("the edge did not serve the fan-out");
            }
            return System.nanoTime();
        }

        private static List<ScriptedActor> actors(String atespace, int count) {
            return IntStream.range(0, count)
                    .mapToObj(i -> new ScriptedActor(new ActorName(atespace, "actor-" + i)))
                    .toList();
        }
    }
}
