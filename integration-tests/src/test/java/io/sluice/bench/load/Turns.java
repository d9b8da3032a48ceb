package io.sluice.bench.load;

import static java.util.Collections.nCopies;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Measures alternatives by turns, so that a drift, such as a compiler's progress, falls on all alike. */
public final class Turns {
    public static final int ROUNDS = 3;
    private static final int BLOCKS_PER_ROUND = 2;

    private Turns() {}

    /** Calls each four times a round, in the order ABCCBA ABCCBA, and returns each one's cost in every round. */
    public static List<List<Cost>> take(List<Callable<Cost>> alternatives) throws Exception {
        int count = alternatives.size();
        List<List<Cost>> costs = Stream.<List<Cost>>generate(() -> new ArrayList<>(nCopies(ROUNDS, Cost.NONE)))
                .limit(count)
                .toList();
        for (int round = 0; round < ROUNDS; round++) {
            for (int turn = 0; turn < BLOCKS_PER_ROUND * 2 * count; turn++) {
                int step = turn % (2 * count);
                int next = step < count ? step : 2 * count - 1 - step;
                Cost cost = alternatives.get(next).call();
                costs.get(next).set(round, costs.get(next).get(round).plus(cost));
            }
        }
        return costs;
    }
}
