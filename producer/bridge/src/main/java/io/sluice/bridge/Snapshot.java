package io.sluice.bridge;

import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import io.sluice.bridge.plan.Protos;
import io.sluice.bridge.plan.Served;
import io.sluice.bridge.postgres.Tables;
import io.sluice.events.Mutation;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings what is served into line with the tables as they were at the start of a new slot, and publishes only the
 * differences. Confined to the bridge's thread.
 *
 * <ol>
 *   <li>Actors that are served as running, since only those can be granting too much.
 *   <li>Actors that the database has as running.
 *   <li>The database's other Actors.
 *   <li>This source's other Actors, which may have vanished.
 * </ol>
 *
 * <p>After the first step nothing is left to revoke, so the stream and its heartbeats run between pages. A name that
 * the stream touches is reconciled just before, and from then on left to the stream.
 */
final class Snapshot {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshot.class);
    // Past this many, the stream waits for the snapshot to end.
    private static final int MAX_STREAMED_NAMES = 200_000;
    private static final long PROGRESS_NANOS = Duration.ofSeconds(2).toNanos();

    private final Tables tables;
    private final Reconciler reconciler;
    private final LogWriter log;
    private final Follower follower;
    private final BridgeMetrics metrics;
    private final Set<ActorName> streamed = new HashSet<>();
    private final long startedNanos = System.nanoTime();
    private long reportedNanos = startedNanos;
    private long total;
    private long scanned;
    private long published;
    private boolean ownsIdleActors;

    Snapshot(Tables tables, Reconciler reconciler, LogWriter log, Follower follower) {
        this.tables = tables;
        this.reconciler = reconciler;
        this.log = log;
        this.follower = follower;
        metrics = reconciler.metrics();
    }

    void take() throws SQLException, InterruptedException, SnapshotNeeded {
        metrics.snapshotDone.set(0);
        total = tables.count();
        metrics.snapshotTotal.set(total);
        Iterator<List<ActorName>> running = reconciler.directory().list(log.positions(), this::noteIfIdle);
        while (running.hasNext()) {
            publish(tables.read(running.next()), log.positions());
        }
        scan(true);
        if (scanned < total) {
            scan(false);
        }
        if (ownsIdleActors) {
            deleteVanished();
        }
        follower.completeSnapshot();
        LOG.info(
                "The snapshot is complete: {} Actors and {} mutations in {} ms",
                total,
                published,
                Duration.ofNanos(System.nanoTime() - startedNanos).toMillis());
    }

    /** Returns whether the Actor is running. */
    private boolean noteIfIdle(Served actor) {
        boolean running = actor.lifecycle().state().isRunning();
        ownsIdleActors |= !running && actor.owned();
        return running;
    }

    private void scan(boolean running) throws SQLException, InterruptedException, SnapshotNeeded {
        // No name comes twice in a scan, so a page need not wait for the resolver to merge the one before. It does
        // wait for the one before that, or a backlog would build up in front of the stream's revocations.
        Map<Integer, Long> awaited = log.positions();
        try (Tables.Scan scan = tables.scan(proto -> Protos.isRunning(proto) == running)) {
            for (Map<ActorName, Change> page = scan.next(); page != null; page = scan.next()) {
                scanned += page.size();
                Map<Integer, Long> beforePage = log.positions();
                page.keySet().removeIf(streamed::contains);
                publish(page, awaited);
                awaited = beforePage;
                metrics.snapshotDone.set(scanned);
                betweenPages();
            }
        }
    }

    private void deleteVanished() throws SQLException, InterruptedException, SnapshotNeeded {
        Iterator<List<ActorName>> idle = reconciler
                .directory()
                .list(
                        log.positions(),
                        actor -> actor.owned() && !actor.lifecycle().state().isRunning());
        while (idle.hasNext()) {
            Map<ActorName, Change> page = tables.read(idle.next());
            page.entrySet().removeIf(rows -> rows.getValue().actor() != null || streamed.contains(rows.getKey()));
            publish(page, log.positions());
            betweenPages();
        }
    }

    private void betweenPages() throws SQLException, InterruptedException, SnapshotNeeded {
        if (streamed.size() < MAX_STREAMED_NAMES) {
            follower.advance(Duration.ZERO, this::handToStream);
        }
        if (System.nanoTime() - reportedNanos > PROGRESS_NANOS) {
            reportedNanos = System.nanoTime();
            LOG.info("Snapshot: {} of {} Actors", scanned, total);
        }
    }

    private void handToStream(Collection<ActorName> names) throws SQLException {
        List<ActorName> untouched =
                names.stream().filter(name -> !streamed.contains(name)).toList();
        publish(tables.read(untouched), log.positions());
        streamed.addAll(untouched);
    }

    private void publish(Map<ActorName, Change> page, Map<Integer, Long> positions) {
        List<Mutation> mutations = reconciler.ofRows(page, positions);
        log.write(mutations);
        published += mutations.size();
        metrics.mutations.increment(mutations.size());
    }
}
