package io.sluice.pep.client.stream;

import io.sluice.api.xds.Positions;
import io.sluice.pep.client.loop.Moment;
import java.util.HashMap;
import java.util.Map;

/** The highest position that any edge has shown this client, in each partition. Confined to the loop. */
final class SeenPositions {
    private final Map<Integer, Long> offsets = new HashMap<>();
    private String logId = "";
    private long markMillis;

    /** Whether a response that reflects {@code served} is one that the edge was asked to hold back. */
    static boolean isBehind(Positions served, Positions presented) {
        if (presented.logId().isEmpty() || served.offsets().isEmpty()) {
            return false;
        }
        if (!served.logId().equals(presented.logId())) {
            return served.markMillis() <= presented.markMillis();
        }
        return served.offsets().entrySet().stream()
                .anyMatch(partition -> partition.getValue() < presented.offset(partition.getKey()));
    }

    void record(Positions served, Moment now) {
        // An edge that holds everything back has shown nothing of its log, so the old offsets still stand.
        if (served.offsets().isEmpty() || served.logId().isEmpty()) {
            return;
        }
        if (!served.logId().equals(logId)) {
            logId = served.logId();
            offsets.clear();
        }
        served.offsets().forEach((partition, offset) -> offsets.merge(partition, offset, Math::max));
        // A time from the future would keep this client off a new log until that time had come.
        markMillis =
                Math.max(markMillis, Math.min(served.markMillis(), now.wallMillis() + StreamProgress.MAX_SKEW_MILLIS));
    }

    Positions highest() {
        return new Positions(logId, markMillis, offsets);
    }
}
