package io.sluice.bench.load;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.concurrent.Callable;

/** The cost of two alternatives in each of three rounds. */
public record Comparison(List<Cost> baseline, List<Cost> candidate) {
    /** Has them take {@link Turns}. */
    public static Comparison interleave(Callable<Cost> baseline, Callable<Cost> candidate) throws Exception {
        List<List<Cost>> costs = Turns.take(List.of(baseline, candidate));
        return new Comparison(costs.getFirst(), costs.get(1));
    }

    /** Each round's CPU per operation for the candidate, divided by the same round's for the baseline. */
    public List<Double> cpuRatios() {
        return Streams.zip(baseline.stream(), candidate.stream(), (a, b) -> b.cpuNanosEach() / a.cpuNanosEach())
                .toList();
    }
}
