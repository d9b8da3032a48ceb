package io.sluice.resolver.stream;

/**
 * How much of its last poll a stream thread has yet to process. A commit at the end of each poll makes a lone
 * revocation visible at once, and gives a backlog large transactions. A short commit interval would do only the first:
 * under load it leaves the thread committing most of the time.
 *
 * <p>Kafka Streams gives a processor no way to its consumer, so the two meet through their common thread.
 */
final class PolledBatch {
    private static final ThreadLocal<PolledBatch> CURRENT = ThreadLocal.withInitial(PolledBatch::new);

    private int remaining;

    private PolledBatch() {}

    static PolledBatch ofThisThread() {
        return CURRENT.get();
    }

    void start(int records) {
        remaining = records;
    }

    /** Counts one record, and returns whether it was the last. A miscount lasts only until the next poll. */
    boolean finishRecord() {
        return --remaining <= 0;
    }
}
