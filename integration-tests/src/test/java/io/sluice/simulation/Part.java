package io.sluice.simulation;

/** A lifecycle or a document, and when the mutation that stated it was made. */
record Part<T>(T value, long madeMillis) {
    static boolean wins(long version, long knownVersion, boolean trusted) {
        return version > knownVersion || (version == knownVersion && trusted);
    }

    /** Whether this says more than {@code old} did: something else, or the same after an unreadable record. */
    boolean addsTo(Part<T> old, long garbageMillis) {
        return old == null
                || !value.equals(old.value)
                || (old.madeMillis <= garbageMillis && madeMillis > garbageMillis);
    }
}
