package io.sluice.resolver.stream;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a stream thread commits. A commit at the end of each poll makes a lone revocation visible at once, and
 * gives a backlog large transactions. A short commit interval would do only the first: under load it leaves the thread
 * committing most of the time.
 *
 * <p>A consumer fetches ahead, so what a poll returns straight after a commit is as old as that commit's start. Records
 * that came since would wait for one more transaction than they need. So such a poll shares its commit with the next.
 *
 * <p>Kafka Streams gives a processor no way to its clients, so they meet through their common thread.
 */
final class CommitTiming {
    // A consumer counts in milliseconds.
    private static final Duration SHORTEST_WAIT = Duration.ofMillis(1);
    private static final ThreadLocal<CommitTiming> CURRENT =
            ThreadLocal.withInitial(() -> new CommitTiming(Ticker.systemTicker()));

    private final Ticker ticker;
    private long committingSinceNanos;
    private long committedAtNanos;
    private long commitNanos;
    private int remaining;
    private boolean stale;
    // Asks for the commit that processed records are waiting for, if there are any.
    private @Nullable Runnable owed;

    CommitTiming(Ticker ticker) {
        this.ticker = ticker;
        committedAtNanos = ticker.read();
    }

    static CommitTiming ofThisThread() {
        return CURRENT.get();
    }

    /** How long the next poll may wait. While a commit is owed, that is one round trip to Kafka. */
    Duration limit(Duration timeout) {
        return owed == null
                ? timeout
                : Comparators.min(timeout, Comparators.max(Duration.ofNanos(commitNanos / 2), SHORTEST_WAIT));
    }

    void polled(int records) {
        remaining = records;
        stale = owed == null && ticker.read() - committedAtNanos < commitNanos;
        if (records == 0) {
            request();
        }
    }

    /** Counts one record. If the count is off, as it is for records left from earlier, the next poll makes up for it. */
    void processed(Runnable commit) {
        owed = commit;
        if (--remaining == 0 && !stale) {
            request();
        }
    }

    /** The output is written. Two round trips follow: one for the offsets, and one to end the transaction. */
    void committing() {
        committingSinceNanos = ticker.read();
    }

    void committed() {
        committedAtNanos = ticker.read();
        commitNanos = committedAtNanos - committingSinceNanos;
        owed = null;
    }

    private void request() {
        if (owed != null) {
            owed.run();
            owed = null;
        }
    }
}
