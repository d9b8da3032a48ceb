package io.sluice.bench.load;

import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The cost of two alternatives in each of three rounds. */
public record Comparison(List<Cost> baseline, List<Cost> candidate) {
    private static final int ROUNDS = 3;
    private static final int BLOCKS_PER_ROUND = 2;

    /**
     * Calls each alternative four times a round, in the order ABBA ABBA. A drift, such as a compiler's progress or a
     * neighbour's load, then falls on both alike.
     */
    public static Comparison interleave(Callable<Cost> baseline, Callable<Cost> candidate) throws Exception {
        List<Cost> baselines = new ArrayList<>();
        List<Cost> candidates = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            Cost a = Cost.NONE;
            Cost b = Cost.NONE;
            for (int block = 0; block < BLOCKS_PER_ROUND; block++) {
                a = a.plus(baseline.call());
                b = b.plus(candidate.call()).plus(candidate.call());
                a = a.plus(baseline.call());
            }
            baselines.add(a);
            candidates.add(b);
        }
        return new Comparison(baselines, candidates);
    }

    /** Each round's CPU per operation for the candidate, divided by the same round's for the baseline. */
    public List<Double> cpuRatios() {
        return Streams.zip(baseline.stream(), candidate.stream(), (a, b) -> b.cpuNanosEach() / a.cpuNanosEach())
                .toList();
    }
}
