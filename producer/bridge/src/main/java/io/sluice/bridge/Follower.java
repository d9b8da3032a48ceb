package io.sluice.bridge;

import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import io.sluice.bridge.postgres.Tables;
import io.sluice.bridge.postgres.Transaction;
import io.sluice.bridge.postgres.WalReader;
import io.sluice.events.Mutation;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the stream of transactions. Those that are waiting share one Kafka transaction, which also moves the
 * checkpoint; only then may the slot forget them. Confined to the bridge's thread.
 */
final class Follower {
    /** The signal with which a standby asks the active instance for a snapshot. */
    static final String RESNAPSHOT = "resnapshot";

    /** Sees to it that what is served for these names is what the database had before the stream touched them. */
    interface Groundwork {
        Groundwork NONE = names -> {};

        void prepare(Collection<ActorName> names) throws SQLException;
    }

    private final WalReader wal;
    private final Reconciler reconciler;
    private final LogWriter log;
    private final Pulse pulse;
    private final BridgeMetrics metrics;
    private Checkpoint checkpoint;
    // A transaction that did not fit in the last batch.
    private @Nullable Transaction held;

    Follower(WalReader wal, Reconciler reconciler, LogWriter log, Pulse pulse, Checkpoint checkpoint) {
        this.wal = wal;
        this.reconciler = reconciler;
        this.log = log;
        this.pulse = pulse;
        this.checkpoint = checkpoint;
        metrics = reconciler.metrics();
    }

    /**
     * Passes over what was published but not yet confirmed to the slot. That has to end with the very transaction that
     * the checkpoint names; otherwise the database has been restored, and its WAL is not the one that was read.
     */
    void skipToCheckpoint() throws SQLException, InterruptedException, SnapshotNeeded {
        Transaction transaction;
        do {
            transaction = wal.next(Duration.ofMillis(200));
        } while (transaction == null || transaction.end() < checkpoint.position());
        if (!checkpoint.after(transaction).equals(checkpoint)) {
            throw new SnapshotNeeded("the database's history has changed");
        }
    }

    /** Publishes one batch, if a transaction comes in time. */
    void advance(Duration wait, Groundwork groundwork) throws SQLException, InterruptedException, SnapshotNeeded {
        List<Transaction> batch = nextBatch(wait);
        List<Map<ActorName, Change>> changes = new ArrayList<>();
        OptionalLong heartbeat = OptionalLong.empty();
        for (Transaction transaction : batch) {
            if (!transaction.changes().isEmpty()) {
                changes.add(transaction.changes());
            }
            for (String signal : transaction.signals()) {
                Long time = pulse.timeOf(signal);
                heartbeat = time == null ? heartbeat : OptionalLong.of(time);
            }
        }
        if (changes.isEmpty() && heartbeat.isEmpty()) {
            return;
        }
        if (!changes.isEmpty() && isLarge(batch.getFirst())) {
            publishInParts(changes.remove(0), groundwork);
        }
        List<Mutation> mutations = plan(changes, groundwork);
        checkpoint = checkpoint.after(batch.getLast());
        log.write(mutations, heartbeat, checkpoint);
        wal.confirm(checkpoint.position());
        metrics.mutations.increment(mutations.size());
        heartbeat.ifPresent(time -> metrics.vouchedMillis = time);
    }

    void completeSnapshot() {
        checkpoint = checkpoint.completed();
        log.write(List.of(), OptionalLong.empty(), checkpoint);
    }

    /** Either one large transaction, or small ones that together are not large. */
    private List<Transaction> nextBatch(Duration wait) throws SQLException, InterruptedException, SnapshotNeeded {
        Transaction next = held == null ? wal.next(wait) : held;
        held = null;
        List<Transaction> batch = new ArrayList<>();
        int names = 0;
        long bytes = 0;
        for (; next != null; next = wal.next(Duration.ZERO)) {
            String gap = next.signals().contains(RESNAPSHOT) ? "another instance asked for one" : next.gap();
            names += Math.max(1, next.changes().size());
            bytes += next.bytes();
            if (!batch.isEmpty() && (gap != null || isLarge(names, bytes))) {
                held = next;
                break;
            }
            if (gap != null) {
                throw new SnapshotNeeded(gap);
            }
            batch.add(next);
        }
        return batch;
    }

    /**
     * The checkpoint stays just before this transaction until its last part is out. After a crash it is planned again,
     * against names that are each wholly before or wholly after it, and for those that are after that yields nothing.
     */
    private void publishInParts(Map<ActorName, Change> changes, Groundwork groundwork) throws SQLException {
        Map<ActorName, Change> part = new LinkedHashMap<>();
        long bytes = 0;
        int left = changes.size();
        for (Map.Entry<ActorName, Change> change : changes.entrySet()) {
            part.put(change.getKey(), change.getValue());
            bytes += change.getValue().bytes();
            left--;
            if (left == 0 || isLarge(part.size() + 1, bytes)) {
                List<Mutation> mutations = plan(List.of(part), groundwork);
                log.write(mutations);
                metrics.mutations.increment(mutations.size());
                part.clear();
                bytes = 0;
            }
        }
    }

    private List<Mutation> plan(List<Map<ActorName, Change>> changes, Groundwork groundwork) throws SQLException {
        List<ActorName> names =
                changes.stream().flatMap(change -> change.keySet().stream()).toList();
        groundwork.prepare(names);
        return reconciler.ofTransactions(changes, log.positionsFor(names));
    }

    private static boolean isLarge(Transaction transaction) {
        return isLarge(transaction.changes().size(), transaction.bytes());
    }

    private static boolean isLarge(int names, long bytes) {
        return names > Tables.PAGE_NAMES || bytes > Tables.PAGE_BYTES;
    }
}
