package io.sluice.pep.client.stream;

import io.sluice.pep.client.loop.Moment;
import java.time.Duration;

/** How current the client is as a whole, over all its streams. Written on the loop, and readable from any thread. */
final class Currency {
    private final long boundMillis;
    private final Moment started;
    private volatile Moment everyPartition = Moment.NEVER;
    private volatile Moment somePartition = Moment.NEVER;
    private volatile boolean caughtUp;

    Currency(Duration maxStaleness, Moment started) {
        this.boundMillis = maxStaleness.toMillis();
        this.started = started;
    }

    void record(StreamProgress progress, Moment now) {
        everyPartition = now.younger(everyPartition, progress.oldest(now));
        somePartition = now.younger(somePartition, progress.youngest(now));
        if (isCurrent(now)) {
            caughtUp = true;
        }
    }

    /** One stalled partition stalls on every gateway at once, so it must not take them all out of service. */
    boolean isReady(Moment now, boolean held) {
        return caughtUp && (held || now.millisSince(somePartition) <= boundMillis);
    }

    boolean isCurrent(Moment now) {
        return now.millisSince(everyPartition) <= boundMillis;
    }

    /** The age of the partition that is furthest behind, or of the client while some partition has no proof. */
    double stalenessSeconds(Moment now) {
        Moment proved = everyPartition;
        return now.millisSince(proved.equals(Moment.NEVER) ? started : proved) / 1000.0;
    }
}
