package io.sluice.edge.stream;

import org.jspecify.annotations.Nullable;

/** One stream's interest in one name. Confined to the hub's thread. */
final class Subscription {
    final DeltaStream stream;
    final WatchIndex index;
    final Watch watch;

    /** The version that the client brought from an earlier stream, until it has had its first answer. */
    @Nullable
    String broughtVersion;

    /** Its place in {@link PendingNames}. */
    long ticket;

    /** Its neighbours among the subscribers of {@link #watch}. */
    @Nullable
    Subscription previous;

    @Nullable
    Subscription next;

    Subscription(DeltaStream stream, WatchIndex index, Watch watch) {
        this.stream = stream;
        this.index = index;
        this.watch = watch;
    }
}
