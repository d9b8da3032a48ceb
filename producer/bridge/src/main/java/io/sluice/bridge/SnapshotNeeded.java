package io.sluice.bridge;

/** The stream cannot bring the log up to date from here. The message says why. */
final class SnapshotNeeded extends Exception {
    private static final long serialVersionUID = 1L;

    SnapshotNeeded(String reason) {
        super(reason);
    }
}
