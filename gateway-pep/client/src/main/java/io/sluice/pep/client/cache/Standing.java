package io.sluice.pep.client.cache;

/** What a cache can say about one resource. */
public enum Standing {
    /** No edge has answered yet, or none has said how current its answer is. */
    UNKNOWN,
    PRESENT,
    ABSENT,
    UNREADABLE,
    /** There is an answer, but its proof is older than the bound. */
    STALE,
    /** The latest version did not fit, so the entry has been dropped and will never change again. */
    NO_ROOM,
    /** The entry has been evicted or its cache closed, and it will never change again. */
    RETIRED
}
