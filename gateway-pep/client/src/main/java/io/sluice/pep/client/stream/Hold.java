package io.sluice.pep.client.stream;

import io.sluice.pep.client.loop.Moment;

/** An operator's leave to enforce the last known state past the staleness bound, for {@code millis} from a moment. */
record Hold(Moment since, long millis) {
    static final Hold NONE = new Hold(Moment.NEVER, 0);

    /** Runs out by whichever clock is the faster, like a proof. */
    long remainingMillis(Moment now) {
        return Math.max(0, millis - now.millisSince(since));
    }
}
