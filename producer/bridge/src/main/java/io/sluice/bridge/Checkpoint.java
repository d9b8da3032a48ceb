package io.sluice.bridge;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.sluice.bridge.postgres.Transaction;
import java.util.List;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * How far the log reflects the database. It is stored as a consumer offset, in the Kafka transaction that makes it true.
 *
 * @param database which tables are meant
 * @param timeline which server of that cluster had them; each promotion raises it
 * @param catalog the publication and tables as they were when the snapshot was taken
 * @param complete whether that snapshot was finished
 * @param position the WAL position up to which everything is published
 * @param committedMicros when the transaction that ends there committed, or zero at the start of a slot
 */
record Checkpoint(
        String database, long timeline, String catalog, boolean complete, long position, long committedMicros) {
    /** Left by a retired bridge. It fits any database. */
    static final Checkpoint NONE = unfinished("", 0, "");

    private static final String FORMAT = "sluice-bridge-1";

    static Checkpoint unfinished(String database, long timeline, String catalog) {
        return new Checkpoint(database, timeline, catalog, false, 0, 0);
    }

    /** An offset that is missing, in another format or about an earlier log is {@link #NONE}, and costs a snapshot. */
    static Checkpoint read(@Nullable OffsetAndMetadata stored, String logId) {
        String head = head(logId);
        if (stored == null || !stored.metadata().startsWith(head)) {
            return NONE;
        }
        List<String> fields =
                Splitter.on(';').limit(5).splitToList(stored.metadata().substring(head.length()));
        if (fields.size() != 5) {
            return NONE;
        }
        Long committed = Longs.tryParse(fields.get(1));
        Long timeline = Longs.tryParse(fields.get(2));
        return committed == null || timeline == null
                ? NONE
                : new Checkpoint(
                        fields.get(4),
                        timeline,
                        fields.get(3),
                        fields.getFirst().equals("complete"),
                        stored.offset(),
                        committed);
    }

    OffsetAndMetadata toOffset(String logId) {
        String state = complete ? "complete" : "unfinished";
        return new OffsetAndMetadata(
                position,
                head(logId)
                        + String.join(
                                ";",
                                state,
                                Long.toString(committedMicros),
                                Long.toString(timeline),
                                catalog,
                                database));
    }

    /** Why {@code next}'s tables cannot be the ones that this was made from, or null if they can. */
    @Nullable
    String mismatch(Checkpoint next) {
        if (database.isEmpty()) {
            return null;
        }
        if (!database.equals(next.database)) {
            return "follows " + database + ", but this is " + next.database + " (system ID/database/schema)";
        }
        // A deposed primary may go on answering, with tables that know nothing of what has been revoked since.
        return next.timeline < timeline
                ? "follows timeline " + timeline + " of this cluster, but this server is on timeline " + next.timeline
                : null;
    }

    Checkpoint on(long serverTimeline) {
        return new Checkpoint(database, serverTimeline, catalog, complete, position, committedMicros);
    }

    Checkpoint at(long slotStart) {
        return new Checkpoint(database, timeline, catalog, complete, slotStart, 0);
    }

    Checkpoint after(Transaction transaction) {
        return new Checkpoint(database, timeline, catalog, complete, transaction.end(), transaction.committedMicros());
    }

    Checkpoint completed() {
        return new Checkpoint(database, timeline, catalog, true, position, committedMicros);
    }

    private static String head(String logId) {
        return FORMAT + ";" + logId + ";";
    }
}
