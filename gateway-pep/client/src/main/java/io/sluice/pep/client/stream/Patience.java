package io.sluice.pep.client.stream;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Decides how long to stay with an edge, and how long to wait before trying the next. Confined to the loop. */
final class Patience {
    /** Two of an edge's once-a-second reports, and time for them to arrive. */
    private static final long SHORTEST_STAY_MILLIS = 2_500;

    private static final long LONGEST_SILENCE_MILLIS = 5_000;
    private static final long HEALTHY_LAG_MILLIS = 3_000;
    private static final long LONGEST_LAG_MILLIS = 15_000;
    private static final long FIRST_BACKOFF_MILLIS = 50;
    private static final long LONGEST_BACKOFF_MILLIS = 2_000;

    private final RandomGenerator random;
    private final long silenceMillis;
    private final long lagMillis;
    private long stayMillis = SHORTEST_STAY_MILLIS;
    private long backoffMillis = FIRST_BACKOFF_MILLIS;

    Patience(Duration maxStaleness, RandomGenerator random) {
        this.random = random;
        // A quarter of the bound leaves the rest for finding a better edge.
        long quarter = Math.min(maxStaleness.toMillis() / 4, LONGEST_LAG_MILLIS);
        silenceMillis = Math.clamp(quarter, SHORTEST_STAY_MILLIS, LONGEST_SILENCE_MILLIS);
        lagMillis = Math.max(quarter, HEALTHY_LAG_MILLIS);
    }

    boolean isSilent(long quietMillis) {
        return quietMillis > silenceMillis;
    }

    boolean isLagging(long ageMillis) {
        return ageMillis > lagMillis;
    }

    /** Whether a stream has had time enough to show what its edge can do. */
    boolean hasHadItsChance(long openMillis) {
        return openMillis >= stayMillis;
    }

    /** When the stall is upstream every edge lags, and each move resubscribes everything, so moves grow rarer. */
    void leftLaggingEdge() {
        stayMillis = Math.min(2 * stayMillis, lagMillis);
    }

    void foundHealthyEdge() {
        stayMillis = SHORTEST_STAY_MILLIS;
        backoffMillis = FIRST_BACKOFF_MILLIS;
    }

    /** Jittered, so that the clients of a lost edge do not all reach the next one together. */
    Duration nextBackoff() {
        long millis = random.nextLong(backoffMillis / 2, backoffMillis + 1);
        backoffMillis = Math.min(2 * backoffMillis, LONGEST_BACKOFF_MILLIS);
        return Duration.ofMillis(millis);
    }
}
