package io.sluice.pep.ingress.routing;

/** Why the cache stopped serving a binding. In lower case, it is the {@code cause} of an eviction in the metrics. */
enum Loss {
    STALE,
    RESET,
    UNREACHABLE,
    /** The edge named another worker. */
    MOVED,
    /** The edge withdrew the binding, or ate-api no longer knows the Actor. */
    REMOVED,
    /** A request found that nothing vouched for the binding any more. */
    EXPIRED,
    IDLE,
    CAPACITY;

    static Loss of(Eviction cause) {
        return switch (cause) {
            case STALE -> STALE;
            case RESET -> RESET;
            case UNREACHABLE -> UNREACHABLE;
        };
    }
}
