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
 * @param catalog the publication and tables as they were when the snapshot was taken
 * @param complete whether that snapshot was finished
 * @param position the WAL position up to which everything is published
 * @param committedMicros when the transaction that ends there committed, or zero at the start of a slot
 */
record Checkpoint(String database, String catalog, boolean complete, long position, long committedMicros) {
    /** Left by a retired bridge. It fits any database. */
    static final Checkpoint NONE = unfinished("", "");

    private static final String FORMAT = "sluice-bridge-1";

    static Checkpoint unfinished(String database, String catalog) {
        return new Checkpoint(database, catalog, false, 0, 0);
    }

    /** An offset that is missing, in another format or about an earlier log is {@link #NONE}, and costs a snapshot. */
    static Checkpoint read(@Nullable OffsetAndMetadata stored, String logId) {
        String head = head(logId);
        if (stored == null || !stored.metadata().startsWith(head)) {
            return NONE;
        }
        List<String> fields =
                Splitter.on(';').limit(4).splitToList(stored.metadata().substring(head.length()));
        Long committed = fields.size() == 4 ? Longs.tryParse(fields.get(1)) : null;
        return committed == null
                ? NONE
                : new Checkpoint(
                        fields.get(3), fields.get(2), fields.get(0).equals("complete"), stored.offset(), committed);
    }

    OffsetAndMetadata toOffset(String logId) {
        String state = complete ? "complete" : "unfinished";
        return new OffsetAndMetadata(
                position, head(logId) + String.join(";", state, Long.toString(committedMicros), catalog, database));
    }

    Checkpoint at(long slotStart) {
        return new Checkpoint(database, catalog, complete, slotStart, 0);
    }

    Checkpoint after(Transaction transaction) {
        return new Checkpoint(database, catalog, complete, transaction.end(), transaction.committedMicros());
    }

    Checkpoint completed() {
        return new Checkpoint(database, catalog, true, position, committedMicros);
    }

    private static String head(String logId) {
        return FORMAT + ";" + logId + ";";
    }
}
