package io.sluice.bench.egress;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static io.sluice.bench.egress.Policies.MOST_RULES;
import static io.sluice.bench.egress.TunnelBenchmark.NEW_CONNECTIONS;
import static io.sluice.bench.egress.TunnelBenchmark.WARM_UP_TUNNELS;

import io.sluice.api.rule.RuleKind;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.load.Rounds;
import io.sluice.bench.load.Turns;
import io.sluice.cli.role.Lifetime;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** New HTTP/1.1 tunnels whose Actors the gateway has never seen, or has had to forget. */
public final class TunnelStressBenchmark implements Benchmark {
    private static final String FIRST_SEEN = "stress-tunnel-first-seen";
    private static final String EVICTED = "stress-tunnel-evicted";
    private static final String EVICTED_LARGE = "stress-tunnel-evicted-large";
    private static final String WARM = "stress-tunnel-warm";
    private static final int ACTORS = 500;
    private static final int CACHED_POLICIES = 100;

    @Override
    public List<String> rows() {
        return List.of(WARM, EVICTED, EVICTED_LARGE, FIRST_SEEN);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            System.err.println("Starting an egress gateway with a small cache");
            Stack stack = new Stack(dir, lifetime);
            Gateway gateway = stack.startGateway("--max-actors=" + CACHED_POLICIES);
            Actors few = stack.run("few", CACHED_POLICIES / 2, RuleKind.HTTP, FEWEST_RULES);
            Actors small = stack.run("small", ACTORS, RuleKind.HTTP, FEWEST_RULES);
            Actors large = stack.run("large", ACTORS, RuleKind.HTTP, MOST_RULES);
            Actors unseen = stack.run("unseen", (Turns.ROUNDS + 1) * ACTORS, RuleKind.HTTP, FEWEST_RULES);
            stack.warmUp(NEW_CONNECTIONS, gateway, small, WARM_UP_TUNNELS / 2);
            stack.warmUp(NEW_CONNECTIONS, gateway, large, 2 * ACTORS);

            pass(WARM, gateway, stack.open(NEW_CONNECTIONS, gateway, few), report);
            pass(EVICTED, gateway, stack.open(NEW_CONNECTIONS, gateway, small), report);
            pass(EVICTED_LARGE, gateway, stack.open(NEW_CONNECTIONS, gateway, large), report);
            pass(FIRST_SEEN, gateway, stack.open(NEW_CONNECTIONS, gateway, unseen), report);
        }
    }

    private static void pass(String id, Gateway gateway, Traffic traffic, Report report) throws Exception {
        try (traffic) {
            Callable<Long> round = () -> traffic.load().runTimes(ACTORS);
            report.add(
                    id,
                    "CPU µs",
                    Rounds.after(1, () -> gateway.cpu().measure(round).cpuMicrosEach()));
        }
    }
}
