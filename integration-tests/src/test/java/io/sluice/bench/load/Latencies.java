package io.sluice.bench.load;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.Locale;

/** The times of one round's operations, each from when it was due. */
public record Latencies(List<Double> millis) {
    /** Each round's figure for one percentile. */
    public static List<Double> percentiles(int index, List<Latencies> rounds) {
        return rounds.stream().map(round -> round.percentile(index)).toList();
    }

    public double percentile(int index) {
        return Quantiles.percentiles().index(index).compute(millis);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%d with p50 %.1f, p95 %.1f, p99 %.1f and at most %.1f ms",
                millis.size(),
                percentile(50),
                percentile(95),
                percentile(99),
                percentile(100));
    }
}
