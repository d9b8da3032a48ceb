package io.sluice.edge.follow;

import static io.sluice.api.InvalidInputException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.InvalidInputException;
import io.sluice.api.Limits;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.edge.store.Store;
import io.sluice.edge.stream.Change;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.PartitionState;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.topics.EffectiveTopic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the effective topic's records into writes to the store. Confined to the follower's thread.
 *
 * <p>An unreadable record may have been a revocation, so its Actor loses everything, and the store notes its key until
 * a readable record or a tombstone follows. Other Actors go on. A sign that Actors were placed over another number of
 * partitions is fatal, since no position would then mean what clients take it to.
 */
final class RecordApplier {
    private static final Logger LOG = LoggerFactory.getLogger(RecordApplier.class);
    private static final int MAX_LOG_ID_CHARS = 64;
    // A whole topic in another format should not be copied into the log.
    private static final int MAX_LOGGED_KEYS = 100;

    private final Store store;
    private final FollowerMetrics metrics;
    private final List<PartitionState> partitions = new ArrayList<>();

    RecordApplier(Store store, LogState log, FollowerMetrics metrics) {
        this.store = store;
        this.metrics = metrics;
        for (int partition = 0; partition < log.partitionCount(); partition++) {
            partitions.add(log.partition(partition));
        }
    }

    static IllegalStateException misplaced(String topic, int partitionCount, int placedOver) {
        return new IllegalStateException("topic %s has %d partitions, but the resolver placed Actors over %d"
                .formatted(topic, partitionCount, placedOver));
    }

    LogState log() {
        return new LogState(partitions);
    }

    /** Adds a record to the store's next commit, and to {@code changes} if it is an Actor's. */
    void apply(ConsumerRecord<byte[], byte[]> record, List<Change> changes) {
        byte[] key = record.key() == null ? new byte[0] : record.key();
        ActorName actor = null;
        EffectiveRecord effective = null;
        boolean readable = true;
        try {
            // In this order, so that a fault in one part leaves the most known about what has been lost.
            actor = EffectiveTopic.isMarkKey(key) ? null : placedActor(record, key);
            long position = EffectiveTopic.position(record.headers());
            partitions.set(
                    record.partition(), partitions.get(record.partition()).at(position));
            if (record.value() != null && actor == null) {
                partitions.set(record.partition(), parseMark(record, position));
            } else if (record.value() != null) {
                effective = parseEffective(record.value());
            }
        } catch (InvalidInputException | InvalidProtocolBufferException e) {
            // A tombstone means the same in any format, and is how an operator clears a key that should not be there.
            readable = record.value() == null;
            if (!readable) {
                reportUnreadable(record, key, e);
            }
        }
        store.note(record.partition(), key, readable);
        if (actor != null) {
            store.put(key, effective == null ? null : record.value());
            changes.add(new Change(actor, effective));
        }
    }

    private PartitionState parseMark(ConsumerRecord<byte[], byte[]> record, long position)
            throws InvalidProtocolBufferException {
        Mark mark = Mark.parseFrom(record.value());
        String logId = mark.getLogId();
        // The ID is sent to clients inside a list that semicolons divide.
        if (logId.isEmpty() || logId.length() > MAX_LOG_ID_CHARS || logId.contains(";")) {
            throw new InvalidInputException("log_id", quote(logId) + " is not a topic ID");
        }
        if (mark.getPartitionCount() != partitions.size()) {
            throw misplaced(record.topic(), partitions.size(), mark.getPartitionCount());
        }
        return new PartitionState(logId, position, mark.getCompleteUntilMillis());
    }

    private ActorName placedActor(ConsumerRecord<byte[], byte[]> record, byte[] key) {
        ActorName actor = ActorName.parse(new String(key, UTF_8));
        int home = actor.partition(partitions.size());
        if (home != record.partition()) {
            throw new IllegalStateException("topic %s holds %s in partition %d, but with %d partitions it belongs in %d"
                    .formatted(record.topic(), actor, record.partition(), partitions.size(), home));
        }
        return actor;
    }

    private static EffectiveRecord parseEffective(byte[] value) throws InvalidProtocolBufferException {
        if (value.length > Limits.MAX_RECORD_BYTES) {
            throw new InvalidInputException("", "the value is over " + Limits.MAX_RECORD_BYTES + " bytes");
        }
        EffectiveRecord record = EffectiveRecord.parseFrom(value);
        // Much garbage parses as protobuf. Little of it has a UID.
        var _ = new Uid(record.getUid());
        return record;
    }

    private void reportUnreadable(ConsumerRecord<byte[], byte[]> record, byte[] key, Exception cause) {
        metrics.unreadableRecord();
        if (store.unreadableCount() < MAX_LOGGED_KEYS) {
            LOG.warn(
                    "Cannot read offset {} of {} partition {}: {}. The key {} grants nothing, and this edge is not"
                            + " ready, until that key is written again",
                    record.offset(),
                    record.topic(),
                    record.partition(),
                    cause.getMessage(),
                    quote(new String(key, UTF_8)));
        }
    }
}
