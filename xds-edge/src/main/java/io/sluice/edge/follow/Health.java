package io.sluice.edge.follow;

/**
 * The follower's state after its latest step, for other threads to read.
 *
 * @param currentAtMillis when every partition was last known to be read to its end
 * @param oldestMarkMillis the time up to which every partition is complete
 * @param unreadableKeys how many keys have a latest record that could not be read
 */
record Health(boolean serving, long currentAtMillis, long oldestMarkMillis, long unreadableKeys) {
    static final Health STARTING = new Health(false, 0, 0, 0);

    boolean isReady(long nowMillis) {
        return serving && unreadableKeys == 0 && Freshness.isRecent(currentAtMillis, nowMillis);
    }
}
