package io.sluice.bench.egress;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.egress.Scenario.Operation;
import io.sluice.bench.egress.Scenario.Outer;
import io.sluice.bench.load.Turns;
import io.sluice.cli.role.Lifetime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** What idle tunnels add to each gateway's resident memory. Each round has new processes, since none gives it back. */
public final class TunnelMemoryBenchmark implements Benchmark {
    private static final String ROW = "tunnel-memory";
    private static final int TUNNELS = 8000;
    private static final int ACTORS = 200;
    /** A peer's pools are full after a few tunnels. A JVM goes on compiling, and sizing its heap, for thousands. */
    private static final int PEER_WARM_UP_TUNNELS = 1000;

    private static final Scenario CLOSED = new Scenario(RuleKind.TLS_PASSTHROUGH, Outer.H1, Operation.TUNNEL);
    private static final Scenario HELD = new Scenario(RuleKind.TLS_PASSTHROUGH, Outer.H1, Operation.HOLD);

    private record Resident(Gateway gateway, long beforeKib, long afterKib) {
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
            Actors actors = stack.run("idle", ACTORS, RuleKind.TLS_PASSTHROUGH, FEWEST_RULES);
            List<List<Resident>> readings = List.of(
                    rounds(stack, actors, stack::startGateway, TUNNELS),
                    rounds(stack, actors, peers::startHaproxy, PEER_WARM_UP_TUNNELS),
                    rounds(stack, actors, () -> peers.startEnvoy().plain(), PEER_WARM_UP_TUNNELS));
            List<Gateway> gateways =
                    Lists.transform(readings, each -> each.getFirst().gateway());
            new Standings(gateways, Lists.transform(readings, each -> Lists.transform(each, Resident::growthEach)))
                    .reportAtMost(1, ROW, "KiB each", report);
            new Standings(gateways, Lists.transform(readings, each -> Lists.transform(each, Resident::wholeMib)))
                    .reportEach(ROW + "-whole", "MiB RSS", report);
        }
    }

    private static List<Resident> rounds(Stack stack, Actors actors, Callable<Gateway> starter, int warmUpTunnels)
            throws Exception {
        List<Resident> rounds = new ArrayList<>();
        for (int round = 0; round < Turns.ROUNDS; round++) {
            try (Gateway gateway = starter.call();
                    Traffic held = stack.open(HELD, gateway, actors)) {
                stack.warmUp(CLOSED, gateway, actors, warmUpTunnels);
                long before = gateway.program().memoryKib("VmRSS");
                held.load().runTimes(TUNNELS);
                rounds.add(new Resident(gateway, before, gateway.program().memoryKib("VmRSS")));
                assertThat(held.stillOpen()).as(gateway.name()).isEqualTo(TUNNELS);
            }
        }
        return rounds;
    }
}
