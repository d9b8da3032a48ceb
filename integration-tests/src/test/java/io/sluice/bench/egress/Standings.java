package io.sluice.bench.egress;

import io.sluice.bench.Report;
import io.sluice.bench.Report.Peer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Each gateway's figures for one row, Sluice's first. */
record Standings(List<Gateway> gateways, List<List<Double>> rounds) {
    /** Holds Sluice to {@code ratio} times the peer with the lowest figures. */
    void reportAtMost(double ratio, String id, String unit, Report report) {
        report.addAtMost(ratio, id, unit, rounds.getFirst(), Collections.min(peers(), Peer.BY_MEDIAN));
        reportEach(id, unit, report);
    }

    /** Holds Sluice to {@code ratio} times the peer with the highest figures. */
    void reportAtLeast(double ratio, String id, String unit, Report report) {
        report.addAtLeast(ratio, id, unit, rounds.getFirst(), Collections.max(peers(), Peer.BY_MEDIAN));
        reportEach(id, unit, report);
    }

    /** A row for each peer, with its name after the id. */
    void reportEach(String id, String unit, Report report) {
        for (Peer peer : peers()) {
            report.add(id + "-" + peer.name().toLowerCase(Locale.ROOT), unit, rounds.getFirst(), peer);
        }
    }

    private List<Peer> peers() {
        return IntStream.range(1, gateways.size())
                .mapToObj(i -> new Peer(gateways.get(i).name(), rounds.get(i)))
                .toList();
    }
}
