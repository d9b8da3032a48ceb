package io.sluice.pep.proxy.tunnel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A time limit that is set and lifted often, and seldom reached. Confined to its event loop.
 *
 * <p>Lifting it leaves its timer in the loop's queue, where the next limit can use it. So a connection's requests cost
 * that queue nothing.
 */
final class Deadline {
    private final EventLoop loop;
    private @Nullable Runnable action;
    private @Nullable Future<?> timer;
    private long dueNanos;
    private long timerNanos;

    Deadline(EventLoop loop) {
        this.loop = loop;
    }

    /** Runs {@code next} after {@code delay}, in place of what was set before. */
    void set(Duration delay, Runnable next) {
        long now = loop.ticker().nanoTime();
        dueNanos = now + delay.toNanos();
        if (timer == null || dueNanos - timerNanos < 0) {
            cancel();
            startTimer(now);
        }
        action = next;
    }

    void lift() {
        action = null;
    }

    /** Lifts it and frees the timer, for when no other limit is to follow. */
    void cancel() {
        lift();
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    private void startTimer(long now) {
        timerNanos = dueNanos;
        timer = loop.schedule(this::onTimer, dueNanos - now, NANOSECONDS);
    }

    private void onTimer() {
        timer = null;
        Runnable due = action;
        if (due == null) {
            return;
        }
        long now = loop.ticker().nanoTime();
        if (dueNanos - now > 0) {
            startTimer(now);
        } else {
            lift();
            due.run();
        }
    }
}
