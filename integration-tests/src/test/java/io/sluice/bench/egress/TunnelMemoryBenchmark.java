package io.sluice.bench.egress;

import java.util.ArrayList;
import java.util.concurrent.Callable;
import io.sluice.cli.role.Lifetime;
import java.util.List;
import com.google.common.collect.Lists;
import java.nio.file.Path;
import io.sluice.api.rule.RuleKind;
import java.util.Set;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static org.assertj.core.api.Assertions.assertThat;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.egress.Scenario.Operation;
import io.sluice.bench.egress.Scenario.Outer;
import io.sluice.bench.load.Turns;

/** What idle tunnels add to each gateway's resident memory. Each round has new processes, since none gives it back. */
public final class TunnelMemoryBenchmark implements Benchmark {
    private static final String ROW = "tunnel-memory";
    private static final int TUNNELS = 8000;
    private static final Scenario CLOSED = new Scenario(RuleKind.TLS_PASSTHROUGH, Outer.H1, Operation.TUNNEL);
    private static final Scenario HELD = new Scenario(RuleKind.TLS_PASSTHROUGH, Outer.H1, Operation.HOLD);

    private record Resident(long beforeKib, long afterKib) {
        double growthEach() {
            return (double) (afterKib - beforeKib) / TUNNELS;
        }

        double wholeMib() {
            return afterKib / 1024.0;
        }
    }

    @Override
    public List<String> rows() {
        return List.of(ROW);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            System.err.println("Holding tunnels through three gateways");
            Stack stack = new Stack(dir, lifetime);
            Peers peers = new Peers(stack, dir, lifetime);
            Actors actors = stack.run("idle", TunnelBenchmark.ACTORS, RuleKind.TLS_PASSTHROUGH, FEWEST_RULES);
            List<Callable<Gateway>> starters =
                    List.of(stack::startGateway, peers::startHaproxy, () -> peers.startEnvoy().plain());
            List<Gateway> gateways = new ArrayList<>();
            List<List<Resident>> readings = new ArrayList<>();
            for (Callable<Gateway> starter : starters) {
                List<Resident> rounds = new ArrayList<>();
                for (int round = 0; round < Turns.ROUNDS; round++) {
                    try (Gateway gateway = starter.call()) {
                        rounds.add(hold(stack, gateway, actors));
                        if (round == 0) {
                            gateways.add(gateway);
                        }
                    }
                }
                readings.add(rounds);
            }
            new Standings(gateways, Lists.transform(readings, each -> Lists.transform(each, Resident::growthEach)))
                    .reportAtMost(1, ROW, "KiB each", report);
            new Standings(gateways, Lists.transform(readings, each -> Lists.transform(each, Resident::wholeMib)))
                    .reportEach(ROW + "-whole", "MiB RSS", report);
        }
    }

    /** As many tunnels are opened and closed first, so that the growth is the cost of holding them. */
    private static Resident hold(Stack stack, Gateway gateway, Actors actors) throws Exception {
        try (Traffic closed = stack.open(CLOSED, gateway, actors);
                Traffic held = stack.open(HELD, gateway, actors)) {
            closed.load().runTimes(TUNNELS);
            long before = gateway.program().memoryKib("VmRSS");
            held.load().runTimes(TUNNELS);
            long after = gateway.program().memoryKib("VmRSS");
            assertThat(held.stillOpen()).as("tunnels open through " + gateway.name()).isEqualTo(TUNNELS);
            return new Resident(before, after);
        }
    }
}
