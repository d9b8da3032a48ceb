package io.sluice.resolver.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.events.Mutation;
import io.sluice.events.SharedMutation;
import io.sluice.proto.state.Checkpoint;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.Sample;
import io.sluice.resolver.history.Change;
import io.sluice.resolver.history.GapException;
import io.sluice.resolver.history.Rewind;
import io.sluice.resolver.history.Timeline;
import io.sluice.resolver.history.Trails;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.shared.Atespaces;
import io.sluice.resolver.shared.SharedDocuments;
import io.sluice.resolver.shared.SharedKeys;
import io.sluice.resolver.store.ActorStore;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.StoreReader;
import io.sluice.resolver.store.StoreTable;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.LogDescription;
import io.sluice.topics.SharedCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;

/** The real processor on a log that is a list, and the real reads of its history. It has one atespace. */
final class IndexedPartition {
    static final String ATESPACE = "team";

    final List<ConsumerRecord<byte[], byte[]>> log = new ArrayList<>();
    long now = Sample.START.toEpochMilli();
    long logStart;
    long reads;
    long writes;
    long writtenBytes;
    int largestValue;

    // A value on the log is an index into this list.
    final List<Object> values = new ArrayList<>();

    private final InMemoryKeyValueStore entries = new InMemoryKeyValueStore("actors") {
        @Override
        public synchronized void put(Bytes key, byte[] value) {
            writes++;
            writtenBytes += value.length;
            largestValue = Math.max(largestValue, value.length);
            super.put(key, value);
        }
    };
    final ActorStore store = new ActorStore(entries);
    private final StoreReader reader = new StoreReader(entries);
    private final MutationReader decoder = MutationReader.impatient(
            "log",
            (topic, value) -> decode(value, Mutation.class),
            (topic, value) -> decode(value, SharedMutation.class));
    private final MockProcessorContext<byte[], Outgoing> context = new MockProcessorContext<>();
    private final LogReplay replay = new LogReplay(
            offset -> {
                reads++;
                return offset < logStart ? null : log.get((int) offset);
            },
            decoder);
    private LogProcessor processor = start();

    /** Null makes an unreadable record. */
    void publish(ActorName name, Mutation mutation) {
        append(new ProducerRecord<>("log", name.key(), encode(mutation)));
    }

    void publish(Mutation mutation) {
        publish(mutation.actor().name(), mutation);
    }

    /** Null makes an unreadable record. */
    void share(SharedMutation mutation) {
        append(SharedCopy.toRecord(
                logged(new ProducerRecord<>("shared", ATESPACE.getBytes(UTF_8), encode(mutation))),
                Uuid.ONE_UUID,
                "log",
                0));
    }

    void beat() {
        append(new Heartbeat(Heartbeat.RESOLVER, now, 1).toRecord("log", 0));
    }

    void append(ProducerRecord<byte[], byte[]> record) {
        log.add(logged(record));
        process(log.getLast());
    }

    /** Restarts as after the loss of the group's offsets. */
    void readAgain() {
        processor = start();
        log.forEach(this::process);
    }

    /** Leaves the store as the release without an index would have written it, and restarts on that. */
    void upgrade() {
        List<Bytes> keys = new ArrayList<>();
        try (var all = entries.all()) {
            all.forEachRemaining(entry -> keys.add(entry.key));
        }
        for (Bytes key : keys) {
            String text = new String(key.get(), UTF_8);
            if (text.startsWith("~history/")) {
                entries.delete(key);
            } else if (text.startsWith(ATESPACE) || text.equals(SharedKeys.documents(ATESPACE))) {
                store.put(
                        key.get(), store.get(key.get()).toBuilder().clearTrail().build());
            }
        }
        Checkpoint checkpoint = store.checkpoint();
        if (checkpoint != null) {
            store.save(checkpoint.toBuilder()
                    .clearTrailsPosition()
                    .clearTrailsSinceMillis()
                    .build());
        }
        processor = start();
    }

    /** Removes a name's entry as the release without an index sweeps it: with no seal. */
    void forget(ActorName name) {
        entries.delete(Bytes.wrap(name.key()));
    }

    Timeline timeline(ActorName name) {
        return Timeline.ofName(
                reader.get(name), reader.seals(name.toString()), replay, Trails.sinceMillis(reader.checkpoint()));
    }

    Timeline shared() {
        return Timeline.ofAtespace(
                reader.shared(ATESPACE),
                reader.seals(SharedKeys.documents(ATESPACE)),
                replay,
                Trails.sinceMillis(reader.checkpoint()));
    }

    StoredActor at(ActorName name, long millis) throws GapException {
        Timeline.Past shared = shared().at(millis);
        return timeline(name).at(millis).resolvedWith(SharedDocuments.inForce(shared.state()), shared.position());
    }

    Rewind rewind(ActorName name) {
        return new Rewind(timeline(name), shared(), Long.MAX_VALUE);
    }

    /** Oldest first. */
    List<Change> history(ActorName name) throws GapException {
        List<Change> changes = new ArrayList<>();
        Rewind rewind = rewind(name);
        for (Change change = rewind.previous(); change != null; change = rewind.previous()) {
            changes.add(change);
        }
        return Lists.reverse(changes);
    }

    private LogProcessor start() {
        return new LogProcessor(
                0,
                new ActorStore(entries),
                new Atespaces(new StoreTable(entries), 1),
                new Completeness(new LogDescription("log-id", 1), "log", store.checkpoint()),
                decoder,
                new Outputs(context, 0, (partition, offset) -> true),
                new PartitionStatus(),
                StreamMetrics.in(new SimpleMeterRegistry()));
    }

    private void process(ConsumerRecord<byte[], byte[]> record) {
        processor.process(
                new Record<>(record.key(), record.value(), record.timestamp(), record.headers()),
                new Arrival(record.offset(), record.timestamp()));
        context.resetForwards();
    }

    private ConsumerRecord<byte[], byte[]> logged(ProducerRecord<byte[], byte[]> record) {
        return new ConsumerRecord<>(
                "log",
                0,
                log.size(),
                now,
                TimestampType.LOG_APPEND_TIME,
                0,
                0,
                record.key(),
                record.value(),
                record.headers(),
                Optional.empty());
    }

    private byte[] encode(Object value) {
        values.add(value);
        return Ints.toByteArray(values.size() - 1);
    }

    private <T> T decode(byte[] value, Class<T> type) {
        Object decoded = values.get(Ints.fromByteArray(value));
        if (decoded == null) {
            throw new InvalidInputException("value", "garbage");
        }
        return type.cast(decoded);
    }
}
