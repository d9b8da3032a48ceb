package io.sluice.bench.egress;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;

import com.google.common.collect.Lists;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.Report.Peer;
import io.sluice.bench.egress.Peers.Envoys;
import io.sluice.bench.egress.Scenario.Operation;
import io.sluice.bench.egress.Scenario.Outer;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Origin;
import io.sluice.bench.load.Turns;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/** The egress gateway's CPU beside HAProxy's and Envoy's, for new tunnels and for bytes relayed. */
public final class TunnelBenchmark implements Benchmark {
    static final int WARM_UP_TUNNELS = 20_000;
    static final Scenario NEW_CONNECTIONS = new Scenario(RuleKind.HTTP, Outer.H1, Operation.TUNNEL);

    private static final int ACTORS = 2000;
    private static final Scenario NEW_STREAMS = new Scenario(RuleKind.HTTP, Outer.H2, Operation.TUNNEL);
    private static final Scenario RELAYED = new Scenario(RuleKind.TLS_PASSTHROUGH, Outer.H1, Operation.DOWNLOAD);
    private static final Scenario PARSED = new Scenario(RuleKind.HTTP, Outer.H1, Operation.DOWNLOAD);
    private static final String H1 = "tunnel-h1";
    private static final String H2 = "tunnel-h2";
    private static final String RELAY = "relay";
    private static final String RELAY_HTTP = "relay-http";
    private static final String MICROS = "CPU µs";
    private static final String THROUGHPUT = "MB per CPU s";
    private static final int WARM_UP_DOWNLOADS = 500;
    private static final Duration SLICE = Duration.ofMillis(400);

    @Override
    public List<String> rows() {
        return List.of(H1, H2, RELAY, RELAY_HTTP);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            System.err.println("Starting three gateways and their Actors");
            Stack stack = new Stack(dir, lifetime);
            Peers peers = new Peers(stack, dir, lifetime);
            Envoys envoy = peers.startEnvoy();
            Gateway sluice = stack.startGateway();
            List<Gateway> gateways = List.of(sluice, peers.startHaproxy(), envoy.plain());
            Actors actors = stack.run("cleartext", ACTORS, RuleKind.HTTP, FEWEST_RULES);
            for (Gateway gateway : gateways) {
                Parity.checkTls(stack.tunnels(gateway, RuleKind.HTTP), actors);
            }

            if (chosen.contains(H1)) {
                stack.warmUp(NEW_CONNECTIONS, sluice, actors, WARM_UP_TUNNELS);
                race(stack, NEW_CONNECTIONS, actors, gateways, Cost::cpuMicrosEach)
                        .reportAtMost(0.9, H1, MICROS, report);
            }
            if (chosen.contains(H2)) {
                streams(stack, actors, sluice, envoy.asking(), peers.startAuthorizer(actors), report);
            }
            if (chosen.contains(RELAY)) {
                Actors opaque = stack.run("opaque", Traffic.LANES, RuleKind.TLS_PASSTHROUGH, FEWEST_RULES);
                stack.warmUp(RELAYED, sluice, opaque, WARM_UP_DOWNLOADS);
                race(stack, RELAYED, opaque, gateways, TunnelBenchmark::throughput)
                        .reportAtLeast(1, RELAY, THROUGHPUT, report);
            }
            if (chosen.contains(RELAY_HTTP)) {
                stack.warmUp(PARSED, sluice, actors, WARM_UP_DOWNLOADS);
                race(stack, PARSED, actors, gateways, TunnelBenchmark::throughput)
                        .reportEach(RELAY_HTTP, THROUGHPUT, report);
            }
        }
    }

    /** Sluice's CPU includes its decision, so the row's peer is Envoy together with the server that decides for it. */
    private static void streams(
            Stack stack, Actors actors, Gateway sluice, Gateway envoy, Program authorizer, Report report)
            throws Exception {
        Parity.checkAuthorization(stack.tunnels(sluice, RuleKind.HTTP), stack.authority());
        Parity.checkAuthorization(stack.tunnels(envoy, RuleKind.HTTP), stack.authority());
        stack.warmUp(NEW_STREAMS, sluice, actors, WARM_UP_TUNNELS);
        stack.warmUp(NEW_STREAMS, envoy, actors, WARM_UP_TUNNELS);
        CpuMeter both = new CpuMeter(envoy.program().handle(), authorizer.handle());
        try (Traffic ours = stack.open(NEW_STREAMS, sluice, actors);
                Traffic theirs = stack.open(NEW_STREAMS, envoy, actors)) {
            List<List<Double>> micros = figures(
                    List.of(turn(sluice.cpu(), ours), turn(both, theirs), turn(envoy.cpu(), theirs)),
                    Cost::cpuMicrosEach);
            report.addAtMost(0.5, H2, MICROS, micros.getFirst(), new Peer("Envoy and its authorizer", micros.get(1)));
            report.add(H2 + "-envoy-alone", MICROS, micros.getFirst(), new Peer(envoy.name(), micros.get(2)));
        }
    }

    private static Standings race(
            Stack stack, Scenario scenario, Actors actors, List<Gateway> gateways, ToDoubleFunction<Cost> figure)
            throws Exception {
        try (Lifetime open = new Lifetime()) {
            List<Callable<Cost>> turns = new ArrayList<>();
            for (Gateway gateway : gateways) {
                turns.add(turn(gateway.cpu(), open.own(stack.open(scenario, gateway, actors))));
            }
            return new Standings(gateways, figures(turns, figure));
        }
    }

    private static List<List<Double>> figures(List<Callable<Cost>> turns, ToDoubleFunction<Cost> figure)
            throws Exception {
        for (Callable<Cost> warmUp : turns) {
            warmUp.call();
        }
        return Turns.take(turns).stream()
                .map(rounds -> Lists.transform(rounds, figure::applyAsDouble))
                .toList();
    }

    private static Callable<Cost> turn(CpuMeter cpu, Traffic traffic) {
        return () -> cpu.measure(() -> traffic.load().runFor(SLICE));
    }

    /** Bytes per microsecond are megabytes per second. */
    private static double throughput(Cost downloads) {
        return Origin.BULK_BYTES / downloads.cpuMicrosEach();
    }
}
