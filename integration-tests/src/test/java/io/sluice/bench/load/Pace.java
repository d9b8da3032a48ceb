package io.sluice.bench.load;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A fixed schedule that starts now. A stall does not move it, so it counts against everything that it delays. */
public final class Pace {
    private final long stepNanos;
    private long dueNanos = System.nanoTime();

    public Pace(int perSecond) {
        stepNanos = TimeUnit.SECONDS.toNanos(1) / perSecond;
    }

    /** Waits for the next step, and returns the {@link System#nanoTime} at which it was due. */
    public long next() {
        dueNanos += stepNanos;
        while (System.nanoTime() - dueNanos < 0) {
            LockSupport.parkNanos(dueNanos - System.nanoTime());
        }
        return dueNanos;
    }
}
