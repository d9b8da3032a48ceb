package io.sluice.edge.follow;

/** The store can no longer be trusted, and has to be made again from the start of the topic. */
final class RebuildException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    enum Cause {
        CORRUPT_STORE,
        TOPIC_CHANGED,
        TOMBSTONES_EXPIRED,
        OFFSET_LOST
    }

    private final Cause kind;

    RebuildException(Cause kind, String message) {
        super(message);
        this.kind = kind;
    }

    Cause kind() {
        return kind;
    }
}
