package io.sluice.bench.load;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Repeats a measurement. Each result is printed, so that a reader can see whether the warm-up was enough. */
public final class Rounds {
    private Rounds() {}

    public static <T> List<T> after(int warmUpRounds, Callable<T> round) throws Exception {
        List<T> results = new ArrayList<>();
        for (int i = -warmUpRounds; i < Turns.ROUNDS; i++) {
            T result = round.call();
            System.err.println((i < 0 ? "warm-up: " : "round: ") + result);
            if (i >= 0) {
                results.add(result);
            }
        }
        return results;
    }
}
