package io.sluice.pep.ingress.routing;

import io.grpc.Status;
import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * How far the slow path goes. The rules for retrying are those of Substrate's router.
 *
 * @param parkingSlots how many callers may wait for a retry; zero turns parking off
 * @param maxCalls how many first attempts may be in flight and, apart from them, how many retries
 * @param maxCallers how many callers may wait in all, parked or not
 */
record ResumeLimits(int parkingSlots, int maxCalls, int maxCallers) {
    private static final int MAX_CALLS = 4096;
    private static final int MAX_CALLERS = 65_536;
    private static final Duration PARKING_BUDGET = Duration.ofSeconds(5);
    private static final Duration CONFLICT_BUDGET = Duration.ofSeconds(15);
    private static final Duration LAST_ATTEMPT = Duration.ofSeconds(5);
    private static final double FIRST_BACKOFF_MILLIS = 100;
    private static final double BACKOFF_FACTOR = 1.1;
    private static final double JITTER = 0.1;

    static ResumeLimits of(int parkingSlots) {
        return new ResumeLimits(parkingSlots, MAX_CALLS, MAX_CALLERS);
    }

    boolean parks() {
        return parkingSlots > 0;
    }

    boolean retries(Status.Code code) {
        return switch (code) {
            case ABORTED -> true;
            case RESOURCE_EXHAUSTED, UNAVAILABLE -> parks();
            default -> false;
        };
    }

    /** How long after its first attempt a shared call may start another. */
    Duration budget() {
        return parks() ? PARKING_BUDGET : CONFLICT_BUDGET;
    }

    /** How long one caller waits: the budget, and time for an attempt that starts at its end. */
    Duration patience() {
        return budget().plus(LAST_ATTEMPT);
    }

    static long backoffMillis(int earlierRetries, RandomGenerator random) {
        double millis = FIRST_BACKOFF_MILLIS * Math.pow(BACKOFF_FACTOR, earlierRetries);
        return Math.round(millis * (1 + JITTER * random.nextDouble()));
    }
}
