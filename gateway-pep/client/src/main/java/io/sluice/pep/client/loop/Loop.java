package io.sluice.pep.client.loop;

import java.time.Duration;
import java.util.concurrent.Executor;

/** Runs tasks one at a time, in order, and tells the time. Every method is safe for any thread. */
public interface Loop extends Executor {
    /** A task that has yet to run. */
    interface Timer {
        /** Called on the loop, guarantees that the task does not start. */
        void cancel();
    }

    Moment now();

    /** Queues {@code task}. Never runs it within this call, and never refuses it. */
    @Override
    void execute(Runnable task);

    Timer schedule(Duration delay, Runnable task);

    /** Whether the caller may touch the state that this loop owns. */
    boolean isCurrentThread();
}
