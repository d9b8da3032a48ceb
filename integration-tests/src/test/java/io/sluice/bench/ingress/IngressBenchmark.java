package io.sluice.bench.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.ingress.EdgeStack.Counts;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Turns;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment.Role;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** What the ingress gateway's cache saves for warm Actors, and what bodies and a great many Actors cost. */
public final class IngressBenchmark implements Benchmark {
    @Override
    public List<String> rows() {
        return rowsOf(Stream.of(Arm.values())
                .flatMap(arm -> Scenario.of(arm).stream())
                .toList());
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            System.err.println("Starting an edge and a stand-in for Substrate");
            EdgeStack stack = new EdgeStack(dir, lifetime);
            for (Arm arm : Arm.values()) {
                List<Scenario> scenarios = upToLastChosen(Scenario.of(arm), chosen);
                if (!scenarios.isEmpty()) {
                    runAll(scenarios, stack, stack.startGateway(arm), report);
                }
                if (arm == Arm.WITH_EDGE) {
                    stack.stopEdge();
                }
            }
        }
    }

    private static List<String> rowsOf(List<Scenario> scenarios) {
        return scenarios.stream().flatMap(each -> each.rows().stream()).toList();
    }

    private static List<Scenario> upToLastChosen(List<Scenario> scenarios, Set<String> chosen) {
        int end = scenarios.size();
        while (end > 0 && Collections.disjoint(scenarios.get(end - 1).rows(), chosen)) {
            end--;
        }
        return scenarios.subList(0, end);
    }

    private static void runAll(List<Scenario> scenarios, EdgeStack stack, Role gateway, Report report) {
        for (Scenario scenario : scenarios) {
            try {
                Traffic.warmUp(
                        () -> stack.open(gateway, stack.actors(Group.WARM_UP), scenario.bodyBytes()),
                        scenario.warmUp());
                measure(scenario, stack, gateway, report);
            } catch (Exception | AssertionError e) {
                report.fail(scenario.rows(), e);
            }
        }
        gateway.program().close();
    }

    private static void measure(Scenario scenario, EdgeStack stack, Role gateway, Report report) throws Exception {
        CpuMeter cpu = new CpuMeter(gateway.program().handle());
        List<Cost> costs = new ArrayList<>();
        List<double[]> millis = new ArrayList<>();
        Counts before = stack.counts(gateway);
        Actors actors = stack.actors(scenario.group());
        try (Traffic traffic =
                stack.open(gateway, scenario.skewed() ? actors.skewed() : actors, scenario.bodyBytes())) {
            for (int i = 0; i < Turns.ROUNDS; i++) {
                int window = i;
                costs.add(cpu.measure(() -> scenario.pace().run(traffic.load(), window)));
                millis.add(traffic.takeLatencyMillis());
                // In order, unlike the report, so that a warm-up that was too short shows.
                System.err.printf(
                        Locale.ROOT,
                        "%s: %,.0f per s%n",
                        scenario.id(),
                        costs.get(i).perSecond());
            }
        }
        Counts counts = stack.counts(gateway).minus(before);
        assertThat(counts.callsSent())
                .as("the gateway's count of ResumeActor calls, against the control plane's")
                .isEqualTo(counts.callsReceived());

        Timings timings = new Timings(costs, millis);
        report.add(scenario.rateRow(), "per s", timings.perSecond());
        report.add(scenario.p50Row(), "ms", timings.percentile(50));
        report.add(scenario.p95Row(), "ms", timings.percentile(95));
        report.add(scenario.cpuRow(), "CPU µs", timings.cpuMicrosEach());
        report.addAtMost(scenario.maxCalls(), scenario.callsRow(), "calls", List.of(counts.callsReceived()));
        report.add(scenario.dialsRow(), "dials", List.of(counts.dials()));
    }
}
