package io.sluice.bridge;

import io.sluice.bridge.BridgeMetrics.Phase;
import io.sluice.bridge.postgres.Control;
import io.sluice.bridge.postgres.Database;
import io.sluice.bridge.postgres.Preflight;
import io.sluice.bridge.postgres.Replication;
import io.sluice.bridge.postgres.Tables;
import io.sluice.bridge.postgres.WalReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One stretch of a bridge's life, from connecting to the first failure: it waits for the lock, takes a snapshot if it
 * must, and streams. Nothing is carried over to the next, so recovering from an outage and from a crash are the same.
 * Runs on the bridge's thread; any other may close it.
 */
final class Attempt implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
    private static final Duration POLL = Duration.ofMillis(200);

    private final BridgeConfig config;
    private final BridgeMetrics metrics;
    private final AtomicBoolean resnapshot;
    private final Database database;
    private final Directory directory;
    private volatile @Nullable SQLException pulseFailure;

    /** Clears {@code resnapshot} once the wish has been recorded where no crash can lose it. */
    Attempt(BridgeConfig config, BridgeMetrics metrics, AtomicBoolean resnapshot) {
        this.config = config;
        this.metrics = metrics;
        this.resnapshot = resnapshot;
        database = new Database(config.database());
        directory = new Directory(config);
    }

    /** Returns only by throwing. */
    void run() throws SQLException, InterruptedException {
        Control control = Control.open(database);
        control.expireWhenSilent();
        awaitLock(control);
        // Read before the checks, so that whatever they did not see counts as a change.
        String catalog = control.catalog();
        SetupException.throwIfAny(Preflight.forReplicating(database));
        try (Pulse pulse = Pulse.start(control, catalog, metrics, this::abandon);
                LogWriter log = new LogWriter(config)) {
            lead(control, catalog, pulse, log);
        } catch (SQLException e) {
            SQLException cause = pulseFailure;
            throw cause == null ? e : cause;
        }
    }

    @Override
    public void close() {
        database.close();
        directory.close();
    }

    private void abandon(SQLException cause) {
        pulseFailure = cause;
        database.close();
    }

    private void awaitLock(Control control) throws SQLException, InterruptedException {
        while (!control.tryLock(config.id())) {
            if (resnapshot.get()) {
                control.signal(Follower.RESNAPSHOT);
                resnapshot.set(false);
                LOG.info("Asked the active instance for a new snapshot");
            }
            if (metrics.phase != Phase.STANDBY) {
                LOG.info("Another instance is active; standing by");
            }
            Control.Slot slot = control.slot();
            metrics.retainedBytes.set(slot == null ? 0 : slot.retainedBytes());
            metrics.relievedMillis = System.currentTimeMillis();
            metrics.phase = Phase.STANDBY;
            Thread.sleep(POLL.toMillis());
        }
        metrics.phase = Phase.CONNECTING;
    }

    private void lead(Control control, String catalog, Pulse pulse, LogWriter log)
            throws SQLException, InterruptedException {
        control.freeSlot();
        Reconciler reconciler = new Reconciler(config.source(), database, directory, metrics);
        Checkpoint found = log.found();
        Checkpoint followed = found;
        String reason = null;
        while (true) {
            try (Replication replication = new Replication(database)) {
                Checkpoint fresh = Checkpoint.unfinished(replication.identity(), replication.timeline(), catalog);
                // Each time, because the same address may lead to another server by now.
                requireSameDatabase(followed, fresh);
                followed = fresh;
                if (reason == null) {
                    long confirmed = requireResumable(found, catalog, control);
                    resume(replication, reconciler, log, pulse, found.on(fresh.timeline()), confirmed);
                } else {
                    LOG.info("Taking a snapshot of {}, because {}", config.database(), reason);
                    metrics.phase = Phase.SNAPSHOT;
                    metrics.snapshots.increment();
                    log.write(List.of(), OptionalLong.empty(), fresh);
                    resnapshot.set(false);
                    control.dropSlot();
                    startAfresh(replication, reconciler, log, pulse, fresh);
                }
            } catch (SnapshotNeeded e) {
                reason = e.getMessage();
            }
        }
    }

    /** A snapshot of the wrong database would delete every Actor of this source, and a deletion is final. */
    private void requireSameDatabase(Checkpoint found, Checkpoint fresh) {
        String mismatch = found.mismatch(fresh);
        if (mismatch != null && !resnapshot.get()) {
            throw new WrongDatabase(new SetupException("source " + config.source() + " " + mismatch
                    + "; if this one replaces that one, start once with --resnapshot"));
        }
    }

    /** Returns the position that the slot has confirmed. */
    private long requireResumable(Checkpoint found, String catalog, Control control)
            throws SQLException, SnapshotNeeded {
        if (resnapshot.get()) {
            throw new SnapshotNeeded("one was asked for");
        }
        if (!found.complete()) {
            throw new SnapshotNeeded("Kafka has no record of a complete one");
        }
        Control.Slot slot = control.slot();
        if (slot == null || slot.confirmed() > found.position()) {
            throw new SnapshotNeeded("the slot was lost");
        }
        if (!found.catalog().equals(catalog)) {
            throw new SnapshotNeeded("the publication or one of its tables was changed");
        }
        if (control.walEnd() < found.position()) {
            throw new SnapshotNeeded("the database has gone back in time");
        }
        return slot.confirmed();
    }

    private void resume(
            Replication replication,
            Reconciler reconciler,
            LogWriter log,
            Pulse pulse,
            Checkpoint checkpoint,
            long confirmed)
            throws SQLException, InterruptedException, SnapshotNeeded {
        log.declare(true, checkpoint);
        try (WalReader wal = replication.stream()) {
            Follower follower = new Follower(wal, reconciler, log, pulse, checkpoint);
            if (confirmed < checkpoint.position()) {
                follower.skipToCheckpoint();
            }
            LOG.info("Streaming from {}", config.database());
            stream(follower);
        }
    }

    private void startAfresh(
            Replication replication, Reconciler reconciler, LogWriter log, Pulse pulse, Checkpoint fresh)
            throws SQLException, InterruptedException, SnapshotNeeded {
        Replication.NewSlot slot = replication.createSlot();
        Checkpoint checkpoint = fresh.at(slot.start());
        // Not sooner: while the slot waits for a long transaction, a new source would only make gateways stale.
        log.declare(true, checkpoint);
        try (WalReader wal = replication.stream()) {
            Follower follower = new Follower(wal, reconciler, log, pulse, checkpoint);
            try (Tables tables = slot.tables()) {
                pulse.beat();
                new Snapshot(tables, reconciler, log, follower).take();
            }
            stream(follower);
        }
    }

    private void stream(Follower follower) throws SQLException, InterruptedException, SnapshotNeeded {
        metrics.phase = Phase.STREAMING;
        while (true) {
            follower.advance(POLL, Follower.Groundwork.NONE);
        }
    }

    /** The one failure that trying again cannot mend. */
    static final class WrongDatabase extends RuntimeException {
        private static final long serialVersionUID = 1L;

        WrongDatabase(SetupException cause) {
            super(cause);
        }
    }
}
