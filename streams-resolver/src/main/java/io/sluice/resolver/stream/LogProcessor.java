package io.sluice.resolver.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.RateLimiter;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.events.Mutation;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.merge.Merge;
import io.sluice.resolver.merge.Step;
import io.sluice.resolver.store.ActorStore;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.topics.Heartbeat;
import java.util.List;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves one partition of the log. Confined to the task's stream thread.
 *
 * <p>Every record yields exactly one write to the effective topic, an Actor's record or else a mark, so the position
 * served follows the log at once. Nothing is written at any other time: Kafka fences a replaced instance by the input
 * offsets in its transaction, and a timer's output would have none.
 */
final class LogProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(LogProcessor.class);

    private final int partition;
    private final ActorStore store;
    private final Completeness completeness;
    private final MutationReader reader;
    private final Outputs outputs;
    private final PartitionStatus status;
    private final StreamMetrics metrics;
    private final RateLimiter warnings = RateLimiter.create(1);
    private long nextOffset;

    LogProcessor(
            int partition,
            ActorStore store,
            Completeness completeness,
            MutationReader reader,
            Outputs outputs,
            PartitionStatus status,
            StreamMetrics metrics) {
        this.partition = partition;
        this.store = store;
        this.completeness = completeness;
        this.reader = reader;
        this.outputs = outputs;
        this.status = status;
        this.metrics = metrics;
    }

    void process(Record<byte[], byte[]> record, Arrival arrival) {
        if (arrival.offset() < nextOffset) {
            throw new UnusableLogException("partition %d of the log went back from offset %d to %d; was it recreated?"
                    .formatted(partition, nextOffset, arrival.offset()));
        }
        nextOffset = arrival.position();
        // Kafka forgets an idle group's offsets, and the log is then read again over state that already reflects it.
        if (arrival.offset() < completeness.checkpoint().getPosition()) {
            return;
        }
        ActorName name = readKey(record, arrival);
        if (name == null || !resolve(name, record, arrival)) {
            outputs.mark(completeness.mark(), arrival);
        }
        status.processed(arrival.position());
    }

    /** Returns the Actor that a record is about. A record about none is dealt with here. */
    private @Nullable ActorName readKey(Record<byte[], byte[]> record, Arrival arrival) {
        try {
            if (record.key() == null) {
                throw new InvalidInputException("", "is missing");
            }
            Heartbeat heartbeat = Heartbeat.read(record.key(), record.headers());
            if (heartbeat == null) {
                return ActorName.parse(new String(record.key(), UTF_8));
            }
            hear(heartbeat, arrival);
        } catch (InvalidInputException e) {
            metrics.unattributed().increment();
            reject(record, "key: " + e.getMessage(), arrival);
        }
        return null;
    }

    private void hear(Heartbeat heartbeat, Arrival arrival) {
        if (!completeness.hear(heartbeat, arrival)) {
            metrics.ignoredHeartbeats().increment();
            return;
        }
        store.save(completeness.checkpoint());
        store.sweep(arrival.logMillis());
        status.heard(completeness.checkpoint().getHeartbeatMillisOrThrow(Heartbeat.RESOLVER));
    }

    /** Returns whether the Actor's effective record was written. */
    private boolean resolve(ActorName name, Record<byte[], byte[]> record, Arrival arrival) {
        int rightPartition = name.partition(completeness.checkpoint().getPartitionCount());
        if (rightPartition != partition) {
            metrics.forwarded().increment();
            outputs.forwarded(record, rightPartition, arrival);
            return false;
        }
        StoredActor stored = store.get(record.key());
        if (arrival.offset() < stored.getPosition()) {
            // Read again, as above, but from after the last checkpoint.
            return false;
        }
        Step step = merge(stored, name, record.value(), arrival);
        if (step.changed()) {
            store.put(record.key(), step.state());
        }
        String rejection = step.rejection();
        if (rejection == null) {
            (step.changed() ? metrics.applied() : metrics.unchanged()).increment();
        } else {
            metrics.rejected().increment();
            reject(record, rejection, arrival);
        }
        if (step.publish()) {
            metrics.effectiveWrites().increment();
            outputs.effective(record.key(), step.effective(), arrival);
        }
        return step.publish();
    }

    private Step merge(StoredActor stored, ActorName name, byte @Nullable [] value, Arrival arrival) {
        Mutation mutation;
        try {
            mutation = reader.read(name, value);
        } catch (InvalidInputException e) {
            return Merge.unreadable(stored, String.valueOf(e.getMessage()), arrival, List.of());
        }
        return Merge.apply(stored, mutation, arrival, List.of());
    }

    private void reject(Record<byte[], byte[]> record, String reason, Arrival arrival) {
        outputs.rejected(record, reason, arrival);
        if (warnings.tryAcquire()) {
            LOG.warn("Rejected the record at {}:{}: {}", partition, arrival.offset(), reason);
        }
    }

    void close() {
        status.close();
        reader.close();
    }
}
