package io.sluice.bench.edge;

import io.sluice.bench.Report;
import io.sluice.bench.load.Latencies;
import io.sluice.bench.load.Load;
import io.sluice.bench.load.Pace;
import io.sluice.bench.load.Rounds;
import io.sluice.bench.load.Turns;
import io.sluice.harness.Deployment.Role;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicyClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** First lookups through the client that gateways use. It holds 100,000 Actors, so after the warm-up each one evicts. */
final class Lookups implements EdgeBenchmark.Serving {
    private static final int WARM_UP_LOOKUPS = 150_000;
    private static final int IN_FLIGHT = 32;
    // Substrate's goal for wake-ups.
    private static final int PER_SECOND = 1000;
    private static final int LOOKUPS_PER_ROUND = 3 * PER_SECOND;
    // Twice what the client's 64 MiB hold.
    private static final int LARGE_POLICIES = 12_000;
    private static final int MOST_RULES = 256;

    // Counts down, away from the Actors that other rows have read.
    private final AtomicInteger unseen = new AtomicInteger(EdgeBenchmark.ACTORS);

    @Override
    public List<String> rows() {
        return List.of("cold-lookup-p99", "cold-lookup-p50", "stress-edge-evicting", "stress-edge-large-policies");
    }

    @Override
    public void measure(EdgeStack stack, Role edge, Report report) throws Exception {
        try (PolicyClient client = stack.client(edge)) {
            Load load = new Load(Collections.nCopies(IN_FLIGHT, () -> lookUp(client)));
            load.runTimes(WARM_UP_LOOKUPS);
            report.add("stress-edge-evicting", "per s", rates(load, 20_000));

            List<Latencies> rounds = Rounds.after(1, () -> paced(client));
            report.add("cold-lookup-p50", "ms", Latencies.percentiles(50, rounds));
            report.addAtMost(1, "cold-lookup-p99", "ms", Latencies.percentiles(99, rounds));

            enlargeUnseen(stack, edge, LARGE_POLICIES * Turns.ROUNDS);
            report.add("stress-edge-large-policies", "per s", rates(load, LARGE_POLICIES));
        }
    }

    private static List<Double> rates(Load load, int lookups) throws Exception {
        return Rounds.after(0, () -> {
            long start = System.nanoTime();
            load.runTimes(lookups);
            return lookups * 1e9 / (System.nanoTime() - start);
        });
    }

    /** From when each lookup was due until its lease is granted. */
    private Latencies paced(PolicyClient client) {
        List<CompletableFuture<Double>> lookups = new ArrayList<>(LOOKUPS_PER_ROUND);
        Pace pace = new Pace(PER_SECOND);
        while (lookups.size() < LOOKUPS_PER_ROUND) {
            long due = pace.next();
            lookups.add(lookUp(client).thenApply(granted -> (System.nanoTime() - due) / 1e6));
        }
        // The client gives up on a lookup by itself.
        return new Latencies(lookups.stream().map(CompletableFuture::join).toList());
    }

    private CompletableFuture<Void> lookUp(PolicyClient client) {
        return client.acquire(Population.identity(unseen.decrementAndGet()), revocation -> {})
                .thenAccept(admission -> {
                    if (!(admission instanceof Lease lease)) {
                        throw new IllegalStateException("a lookup was refused: " + admission);
                    }
                    lease.close();
                });
    }

    /** Gives the next Actors the largest policies that a document may hold, and waits until the edge has them. */
    private void enlargeUnseen(EdgeStack stack, Role edge, int count) throws Exception {
        double before = edge.admin().metric("sluice_edge_records");
        for (int i = 1; i <= count; i++) {
            int actor = unseen.get() - i;
            stack.feed().put(actor, Population.revise(actor, MOST_RULES));
        }
        stack.feed().flush();
        edge.program().awaitUntil(() -> edge.admin().metric("sluice_edge_records") >= before + count);
    }
}
