package io.sluice.simulation;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** A history's only source of chance. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    RandomGenerator generator() {
        return random;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int times) {
        return below(times) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** What one hop takes in a healthy system: usually a few milliseconds, and now and then a tenth of a second. */
    int latencyMillis() {
        return below(oneIn(8) ? 100 : 6);
    }
}
