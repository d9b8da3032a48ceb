package io.sluice.bench.ingress;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import io.sluice.bench.load.Cost;
import java.util.List;

/** What each round cost, and how long each of its requests took. */
record Timings(List<Cost> costs, List<double[]> millis) {
    List<Double> perSecond() {
        return Lists.transform(costs, Cost::perSecond);
    }

    List<Double> cpuMicrosEach() {
        return Lists.transform(costs, Cost::cpuMicrosEach);
    }

    List<Double> percentile(int index) {
        return millis.stream()
                .map(round -> Quantiles.percentiles().index(index).compute(round))
                .toList();
    }
}
