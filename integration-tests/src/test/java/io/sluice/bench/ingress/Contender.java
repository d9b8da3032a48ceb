package io.sluice.bench.ingress;

import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import io.sluice.bench.Report;
import io.sluice.bench.ingress.Gateways.Gateway;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.Turns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * One gateway's turns under load. Each has new connections, since how eight of them fall on the gateway's threads is
 * luck. Confined to the main thread.
 */
final class Contender {
    /** What a turn finds. */
    enum Start {
        /** Whatever the last one left, so that it pays for the cache's misses. */
        AS_LEFT,
        /** Actors that have all just been served. */
        WARM
    }

    private static final Duration TURN = Duration.ofSeconds(1);
    private static final Duration PRIMING = Duration.ofMillis(200);

    private final Gateways stack;
    private final Start start;
    private final Gateway gateway;
    private final List<Cost> costs = new ArrayList<>();
    private final List<double[]> millis = new ArrayList<>();
    private long calls;

    Contender(Gateways stack, Gateway gateway, Duration warmUp, Start start) throws Exception {
        this.start = start;
        this.stack = stack;
        this.gateway = gateway;
        stack.warmUp(gateway, warmUp);
    }

    static void rotate(Contender... all) throws Exception {
        Turns.take(Stream.of(all).<Callable<Cost>>map(each -> each::takeTurn).toList());
    }

    Timings timings() {
        int perRound = costs.size() / Turns.ROUNDS;
        return new Timings(
                Lists.partition(costs, perRound).stream()
                        .map(round -> round.stream().reduce(Cost.NONE, Cost::plus))
                        .toList(),
                Lists.partition(millis, perRound).stream()
                        .map(round -> Doubles.concat(round.toArray(double[][]::new)))
                        .toList());
    }

    void addDetails(String arm, Report report) {
        Timings timings = timings();
        report.add(arm + "-p50", "ms", timings.percentile(50));
        report.add(arm + "-p95", "ms", timings.percentile(95));
        report.add(arm + "-cpu", "CPU µs", timings.cpuMicrosEach());
        report.add(arm + "-calls", "calls", List.of((double) calls));
    }

    private Cost takeTurn() throws Exception {
        try (Traffic traffic = stack.open(gateway, Group.FEW)) {
            if (start == Start.WARM) {
                traffic.load().runFor(PRIMING);
                traffic.takeLatencyMillis();
            }
            long callsBefore = stack.resumeCalls();
            Cost cost = gateway.cpu().measure(() -> traffic.load().runFor(TURN));
            costs.add(cost);
            millis.add(traffic.takeLatencyMillis());
            calls += stack.resumeCalls() - callsBefore;
            return cost;
        }
    }
}
