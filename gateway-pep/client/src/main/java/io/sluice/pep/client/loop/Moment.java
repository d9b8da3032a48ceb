package io.sluice.pep.client.loop;

/**
 * An instant as two clocks tell it. The wall clock can be set back, and the monotonic one stands still while the
 * machine is suspended, so an age is the larger of what they say.
 */
public record Moment(long wallMillis, long monotonicMillis) {
    /** Before everything, yet far enough from overflow to subtract. */
    public static final Moment NEVER = new Moment(Long.MIN_VALUE / 2, Long.MIN_VALUE / 2);

    public long millisSince(Moment earlier) {
        return Math.max(wallMillis - earlier.wallMillis, monotonicMillis - earlier.monotonicMillis);
    }

    public Moment minusMillis(long millis) {
        return new Moment(wallMillis - millis, monotonicMillis - millis);
    }

    /** Whichever of the two is less old, seen from this moment. */
    public Moment younger(Moment a, Moment b) {
        return millisSince(a) <= millisSince(b) ? a : b;
    }

    /** Whichever of the two is older, seen from this moment. */
    public Moment older(Moment a, Moment b) {
        return millisSince(a) >= millisSince(b) ? a : b;
    }
}
