package io.sluice.bench.edge;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import io.sluice.bench.Report;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.Turns;
import io.sluice.harness.Deployment.Role;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** A server's CPU for one subscribe and for one update, each with its response and its ACK, as streams grow. */
final class XdsCosts implements EdgeBenchmark.Serving {
    private static final Duration WARM_UP = Duration.ofSeconds(25);
    private static final Duration SETTLING = Duration.ofSeconds(3);
    private static final Duration TURN = Duration.ofMillis(300);
    private static final String UNIT = "CPU µs";

    private enum Operation {
        SUBSCRIBE("xds-subscribe", Fleet.Member::subscribe, JavaControlPlane.SHARED),
        UPDATE("xds-update", Fleet.Member::update, JavaControlPlane.OWN);

        final String row;

        @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
        final Function<Fleet.Member, CompletableFuture<Void>> work;

        final String bestForJava;

        Operation(String row, Function<Fleet.Member, CompletableFuture<Void>> work, String bestForJava) {
            this.row = row;
            this.work = work;
            this.bestForJava = bestForJava;
        }
    }

    @Override
    public List<String> rows() {
        return Stream.of(Operation.values())
                .flatMap(operation -> Stream.of("", "-500", "-50000").map(size -> operation.row + size))
                .toList();
    }

    @Override
    public void measure(EdgeStack stack, Role edge, Report report) throws Exception {
        XdsServer sluice = stack.server(edge);
        Map<Operation, Double> at500 = new EnumMap<>(Operation.class);
        try (PeerProcess go = PeerProcess.go(stack.dir());
                PeerProcess java = PeerProcess.java(stack.dir(), PeerProcess.JAVA_FOR_SPEED)) {
            go.fill(EdgeBenchmark.ACTORS);
            java.fill(EdgeBenchmark.ACTORS);
            for (int names : List.of(5000, 500)) {
                for (Operation operation : Operation.values()) {
                    try (Fleet ours = new Fleet(stack, sluice, names);
                            Fleet gos = new Fleet(stack, go.server("node"), names);
                            Fleet javas = new Fleet(stack, java.server(operation.bestForJava), names)) {
                        if (names == 5000) {
                            ours.run(operation.work, WARM_UP);
                        }
                        javas.run(operation.work, SETTLING);
                        List<List<Double>> costs = takeTurns(operation, List.of(ours, gos, javas));
                        Rivals rivals = new Rivals(costs.get(1), costs.get(2));
                        if (names == 5000) {
                            rivals.report(report, 1 / 20.0, operation.row, UNIT, costs.getFirst());
                        } else {
                            rivals.report(report, 1 / 2.0, operation.row + "-500", UNIT, costs.getFirst());
                            at500.put(operation, Quantiles.median().compute(costs.getFirst()));
                        }
                    }
                }
            }
        }
        try (Fleet ours = new Fleet(stack, sluice, 50_000)) {
            for (Operation operation : Operation.values()) {
                ours.run(operation.work, SETTLING);
                List<Double> costs = takeTurns(operation, List.of(ours)).getFirst();
                report.addAtMost(1.5 * at500.get(operation), operation.row + "-50000", UNIT, costs);
            }
        }
    }

    /** Each fleet's cost in each round. */
    private static List<List<Double>> takeTurns(Operation operation, List<Fleet> fleets) throws Exception {
        List<Callable<Cost>> turns = Lists.transform(fleets, fleet -> () -> fleet.run(operation.work, TURN));
        return Lists.transform(Turns.take(turns), costs -> Lists.transform(costs, Cost::cpuMicrosEach));
    }
}
