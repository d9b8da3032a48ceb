package io.sluice.edge.follow;

import com.google.common.util.concurrent.Monitor;
import io.sluice.edge.stream.Change;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.PartitionState;
import io.sluice.edge.stream.Snapshot;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which epoch's store is served. Each follower publishes to a {@link Seat} on its own thread, and only the
 * incumbent's snapshots reach the audience. The heir takes its place once all of these hold:
 *
 * <ul>
 *   <li>it has caught up on its topic;
 *   <li>it has passed every position that the incumbent served;
 *   <li>the incumbent has caught up and resolvers are seen writing to the heir's topic, or the incumbent is finished.
 * </ul>
 *
 * <p>The two stores are not compared. Streams are closed at the move, and each client's versions then show what differs.
 */
final class Succession {
    // Under load the two may never be level by chance, so the incumbent waits this long for an heir that is close.
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final long PAUSE_INTERVAL_MILLIS = 2000;

    private final Audience audience;
    private final InstantSource clock;
    // Guards everything below, and the seats' fields.
    private final Monitor monitor = new Monitor();
    private volatile Seat incumbent;
    private @Nullable Seat heir;
    private @Nullable LogState served;
    private @Nullable LogState servedEarlier;
    private long nextPauseMillis;

    Succession(int epoch, Audience audience, InstantSource clock) {
        this.audience = audience;
        this.clock = clock;
        incumbent = new Seat(epoch);
    }

    Seat incumbent() {
        return incumbent;
    }

    /** Seats a new heir. An earlier one is no longer heard. */
    Seat appoint(int epoch) {
        Seat seat = new Seat(epoch);
        locked(() -> heir = seat);
        return seat;
    }

    /** Notes that the incumbent, if it is of this epoch, will come no further. */
    void finish(int epoch) {
        locked(() -> {
            incumbent.finished |= incumbent.epoch == epoch;
            moveIfDue();
        });
    }

    private void moveIfDue() {
        Seat next = heir;
        Snapshot offered = next == null ? null : next.offered;
        if (next != null && offered != null && next.isEligible() && hasPassed(offered.log(), served)) {
            audience.suspend("this edge is moving to a rebuilt topic");
            next.offered = null;
            heir = null;
            servedEarlier = null;
            incumbent = next;
            serve(offered, List.of());
        }
    }

    private void pauseForHeir() {
        Seat next = heir;
        if (next == null || next.offered == null || !next.isEligible() || clock.millis() < nextPauseMillis) {
            return;
        }
        boolean close = hasPassed(next.offered.log(), servedEarlier);
        servedEarlier = served;
        nextPauseMillis = clock.millis() + PAUSE_INTERVAL_MILLIS;
        if (close) {
            var _ = monitor.waitForUninterruptibly(monitor.newGuard(() -> incumbent == next), PAUSE);
        }
    }

    private void serve(Snapshot snapshot, List<Change> changes) {
        served = snapshot.log();
        audience.advance(snapshot, changes);
    }

    /** Positions in different logs do not compare. Clients are then held back by the times of their marks. */
    private static boolean hasPassed(LogState log, @Nullable LogState other) {
        if (other == null || other.partitionCount() != log.partitionCount()) {
            return true;
        }
        for (int partition = 0; partition < log.partitionCount(); partition++) {
            PartitionState ours = log.partition(partition);
            PartitionState theirs = other.partition(partition);
            boolean otherLog = !theirs.logId().isEmpty()
                    && !ours.logId().isEmpty()
                    && !theirs.logId().equals(ours.logId());
            if (!otherLog && ours.position() < theirs.position()) {
                return false;
            }
        }
        return true;
    }

    private void locked(Runnable action) {
        monitor.enter();
        try {
            action.run();
        } finally {
            monitor.leave();
        }
    }

    /** One epoch's way to the audience. */
    final class Seat implements Audience {
        private final int epoch;
        private final long seatedMillis = clock.millis();
        private boolean finished;
        // The latest snapshot, while this is the heir.
        private @Nullable Snapshot offered;

        private Seat(int epoch) {
            this.epoch = epoch;
        }

        int epoch() {
            return epoch;
        }

        @Override
        public void advance(Snapshot snapshot, List<Change> changes) {
            locked(() -> {
                if (this == incumbent) {
                    serve(snapshot, changes);
                    moveIfDue();
                    pauseForHeir();
                } else {
                    offer(snapshot);
                    moveIfDue();
                }
            });
        }

        @Override
        public void suspend(String reason) {
            locked(() -> {
                offer(null);
                if (this == incumbent) {
                    audience.suspend(reason);
                }
            });
        }

        private void offer(@Nullable Snapshot snapshot) {
            if (offered != null) {
                offered.close();
            }
            offered = snapshot;
        }

        /** A mark from after the publication shows that resolvers, and not just the replay, write to this topic. */
        private boolean isEligible() {
            return incumbent.finished
                    || (served != null && offered != null && offered.log().oldestMarkMillis() >= seatedMillis);
        }
    }
}
