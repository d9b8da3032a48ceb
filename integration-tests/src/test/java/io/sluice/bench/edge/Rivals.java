package io.sluice.bench.edge;

import io.sluice.bench.Report;
import java.util.List;
import java.util.stream.Stream;

/** The two peers' rounds of a row in which less is better. */
record Rivals(List<Double> go, List<Double> java) {
    /** Holds Sluice to {@code ratio} times the better peer, and keeps the other in a row of its own. */
    void report(Report report, double ratio, String id, String unit, List<Double> sluice) {
        List<Report.Peer> bestFirst = Stream.of(
                        new Report.Peer("go-control-plane 0.15.0", go),
                        new Report.Peer("java-control-plane 1.0.49", java))
                .sorted(Report.Peer.BY_MEDIAN)
                .toList();
        report.addAtMost(ratio, id, unit, sluice, bestFirst.getFirst());
        report.add(id + "-other-peer", unit, sluice, bestFirst.get(1));
    }
}
