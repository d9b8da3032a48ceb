package io.sluice.resolver.stream;

import static io.sluice.resolver.Sample.deletion;
import static io.sluice.resolver.Sample.document;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.events.SharedMutationDeserializer;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.resolver.Sample;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.merge.Resolution;
import io.sluice.resolver.shared.Atespaces;
import io.sluice.resolver.store.ActorStore;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.StoreTable;
import io.sluice.topics.Block;
import io.sluice.topics.Declaration;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.LogDescription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;
import org.junit.jupiter.api.Test;

/** K10: random histories that reuse names, over weeks of log time, so that markers expire on the way. */
class CompactionTest {
    private static final int HISTORIES = 200;
    private static final int RECORDS = 120;
    private static final List<String> NAMES = List.of("team/a", "team/b", "team/c");
    private static final List<ActorState> STATES =
            List.of(ActorState.RUNNING, ActorState.RUNNING, ActorState.SUSPENDED, ActorState.DELETED);

    /** A record of a compacted topic. A tombstone has no value. */
    private record Write(ByteString key, ByteString value, long position) {}

    // A value on the log is an index into this list.
    private final List<Mutation> values = new ArrayList<>();
    private final StreamMetrics metrics = StreamMetrics.in(new SimpleMeterRegistry());

    @Test
    void aTaskRestoredFromAnyCompactionOfItsChangelogWritesWhatAnUnbrokenOneDoes() {
        long tombstones = 0;
        for (long seed = 0; seed < HISTORIES; seed++) {
            Random random = new Random(seed);
            List<Record<byte[], byte[]>> log = history(random);
            Task unbroken = new Task();
            Task restored = new Task();
            for (int offset = 0; offset < log.size(); offset++) {
                if (random.nextInt(10) == 0) {
                    restored.restoreFrom(compact(restored.changelog, random));
                }
                unbroken.process(log.get(offset), offset);
                restored.process(log.get(offset), offset);
            }

            assertThat(restored.effective()).as("seed %d", seed).isEqualTo(unbroken.effective());
            assertThat(replay(restored.changelog)).as("seed %d", seed).isEqualTo(replay(unbroken.changelog));
            tombstones += unbroken.changelog.stream()
                    .filter(write -> write.value() == null)
                    .count();
        }
        assertThat(tombstones).as("swept entries").isGreaterThan(HISTORIES);
    }

    @Test
    void anyCompactionOfTheEffectiveTopicHoldsExactlyWhatTheStoreResolvesTo() {
        int granted = 0;
        for (long seed = 0; seed < HISTORIES; seed++) {
            Random random = new Random(seed);
            List<Record<byte[], byte[]>> log = history(random);
            Task task = new Task();
            task.processAll(log);

            Map<ByteString, ByteString> served = replay(compact(task.effective(), random));
            assertThat(served).as("seed %d", seed).isEqualTo(replay(task.effective()));
            for (String name : NAMES) {
                EffectiveRecord expected = Resolution.resolve(task.store.get(name.getBytes(UTF_8)), List.of());
                assertThat(served.get(ByteString.copyFromUtf8(name)))
                        .as("seed %d, %s", seed, name)
                        .isEqualTo(expected == null ? null : expected.toByteString());
                granted += expected == null ? 0 : 1;
            }
        }
        assertThat(granted).as("names that end running").isGreaterThan(HISTORIES / 4);
    }

    // A rebuild replays the log into an empty store, and a group that lost its offsets replays it into a full one.
    @Test
    void aReplayOfTheLogGivesTheSameState() {
        for (long seed = 0; seed < HISTORIES; seed++) {
            Random random = new Random(seed);
            List<Record<byte[], byte[]>> log = history(random);
            Task first = new Task();
            first.processAll(log);
            Task rebuilt = new Task();
            rebuilt.processAll(log);
            Task rewound = new Task();
            rewound.processAll(log.subList(0, random.nextInt(log.size())));
            rewound.restoreFrom(compact(rewound.changelog, random));
            rewound.processAll(log);

            for (Task again : List.of(rebuilt, rewound)) {
                assertThat(replay(again.changelog)).as("seed %d", seed).isEqualTo(replay(first.changelog));
                assertThat(replay(again.effective())).as("seed %d", seed).isEqualTo(replay(first.effective()));
            }
        }
    }

    @Test
    void aStoreThatTheFirstReleaseWroteOpensWithItsGenerationsAndItsMark() throws Exception {
        // As 0.1.0 encodes a running Actor that may reach a.test, and the resolver's heartbeat for the time 1000.
        String actor = "010a05666972737410808081b184e991031a270801120752554e4e494e471a0a0a0831302e302e302e3120012a0a0a"
                + "0831302e302e302e31300122360a0764656661756c74120b64656661756c742d75696418808081b184e9910320012a110a0f"
                + "0a0d0a06612e74657374120312015040013204746573743a0361646140808081b184e991034801623e0a0566697273741220"
                + "37323664306263373363623466323431646461396138366161363939353739391a130a05666972737410011a0831302e302e"
                + "302e31";
        String checkpoint = "010a066c6f672d696410011802220d0a087265736f6c76657210e807";
        ActorName name = ActorName.parse("team/a");
        Task task = new Task();
        task.restoreFrom(List.of(
                write(name.key(), HexFormat.of().parseHex(actor), 0),
                write("~checkpoint".getBytes(UTF_8), HexFormat.of().parseHex(checkpoint), 1)));

        assertThat(Resolution.resolve(task.store.get(name.key()), List.of()).getGeneration())
                .isEqualTo("726d0bc73cb4f241dda9a86aa6995799");
        task.process(logged(new Declaration("bridge", true).toRecord("log", 0), Sample.START), 2);
        task.process(logged(new Block(name, true, "ann").toRecord("log", 1), Sample.START), 3);

        assertThat(Mark.parseFrom(task.effective().getFirst().value()).getCompleteUntilMillis())
                .isEqualTo(1000);
        EffectiveRecord blocked =
                EffectiveRecord.parseFrom(task.effective().get(1).value());
        assertThat(blocked.getGeneration()).isEmpty();
        assertThat(blocked.getBinding().getWorkerAddress()).isEqualTo("10.0.0.1");
    }

    /** Drops, for each key, any of the records that a later one replaces, and perhaps a tombstone that is left alone. */
    private static List<Write> compact(List<Write> topic, Random random) {
        Map<ByteString, Write> latest = new HashMap<>();
        topic.forEach(write -> latest.put(write.key(), write));
        Map<ByteString, Write> kept = new HashMap<>();
        List<Write> compacted = new ArrayList<>();
        for (Write write : topic) {
            boolean needed =
                    write.equals(latest.get(write.key())) && (write.value() != null || kept.containsKey(write.key()));
            if (needed || random.nextInt(8) == 0) {
                kept.put(write.key(), write);
                compacted.add(write);
            }
        }
        return compacted;
    }

    private static Map<ByteString, ByteString> replay(List<Write> topic) {
        Map<ByteString, ByteString> state = new HashMap<>();
        topic.forEach(write -> state.compute(write.key(), (key, earlier) -> write.value()));
        return state;
    }

    private List<Record<byte[], byte[]>> history(Random random) {
        List<Record<byte[], byte[]>> log = new ArrayList<>();
        Instant now = Sample.START;
        while (log.size() < RECORDS) {
            now = now.plus(random.nextInt(15) == 0 ? Duration.ofDays(4) : Duration.ofSeconds(1));
            int kind = random.nextInt(24);
            if (kind < 4) {
                log.add(logged(new Heartbeat(Heartbeat.RESOLVER, now.toEpochMilli(), 1).toRecord("log", 0), now));
            } else if (kind >= 20) {
                log.add(logged(control(random, now), now));
            } else if (kind < 7 && !log.isEmpty()) {
                log.add(log.get(random.nextInt(log.size())).withTimestamp(now.toEpochMilli()));
            } else {
                int namesake = log.size() / 20 + random.nextInt(2);
                Sample actor = Sample.named(NAMES.get(random.nextInt(NAMES.size())))
                        .namesake("uid-" + namesake, namesake)
                        .at(now);
                values.add(mutation(actor, 1 + log.size(), random));
                log.add(new Record<>(
                        actor.name().key(),
                        kind == 7 ? null : Ints.toByteArray(values.size() - 1),
                        now.toEpochMilli()));
            }
        }
        return log;
    }

    private static ProducerRecord<byte[], byte[]> control(Random random, Instant now) {
        ActorName name = ActorName.parse(NAMES.get(random.nextInt(NAMES.size())));
        return switch (random.nextInt(4)) {
            case 0 -> new Declaration("bridge", random.nextBoolean()).toRecord("log", 0);
            case 1 -> new Heartbeat("bridge", now.toEpochMilli() - 500, 1).toRecord("log", 0);
            default -> new Block(name, random.nextInt(3) == 0, "ann").toRecord("log", 1);
        };
    }

    private static Record<byte[], byte[]> logged(ProducerRecord<byte[], byte[]> record, Instant time) {
        return new Record<>(record.key(), record.value(), time.toEpochMilli(), record.headers());
    }

    private static Mutation mutation(Sample actor, int version, Random random) {
        ActorState state = STATES.get(random.nextInt(STATES.size()));
        return switch (random.nextInt(8)) {
            case 0 -> actor.state(version, state);
            case 1 -> actor.put(deletion("default", version));
            case 2 -> actor.put(document("default", version, Sample.INVALID_HOST));
            default -> actor.state(version, state, document("default", version, "v" + version + ".test"));
        };
    }

    /** The real processor, on a store whose changelog is a list. */
    private final class Task {
        final List<Write> changelog = new ArrayList<>();
        final MockProcessorContext<byte[], Outgoing> context = new MockProcessorContext<>();
        ActorStore store;
        LogProcessor processor;

        Task() {
            restoreFrom(List.of());
        }

        void restoreFrom(List<Write> compacted) {
            changelog.clear();
            LoggedStore entries = new LoggedStore(changelog);
            compacted.forEach(write -> entries.put(
                    Bytes.wrap(write.key().toByteArray()),
                    write.value() == null ? null : write.value().toByteArray()));
            store = new ActorStore(entries);
            processor = new LogProcessor(
                    0,
                    store,
                    new Atespaces(new StoreTable(entries), 1),
                    new Completeness(new LogDescription("log-id", 1), "log", store.checkpoint()),
                    new MutationReader(
                            "log",
                            (topic, value) -> values.get(Ints.fromByteArray(value)),
                            new SharedMutationDeserializer(),
                            new CountDownLatch(1),
                            metrics.registryRetries()),
                    new Outputs(context, 0, (partition, offset) -> true),
                    new PartitionStatus(),
                    metrics);
        }

        void process(Record<byte[], byte[]> record, long offset) {
            processor.process(record, new Arrival(offset, record.timestamp()));
        }

        void processAll(List<Record<byte[], byte[]>> log) {
            for (int offset = 0; offset < log.size(); offset++) {
                process(log.get(offset), offset);
            }
        }

        List<Write> effective() {
            return context.forwarded(Outputs.EFFECTIVE_SINK).stream()
                    .map(sent -> write(
                            sent.record().key(),
                            sent.record().value().bytes(),
                            EffectiveTopic.position(sent.record().headers())))
                    .toList();
        }
    }

    private static final class LoggedStore extends InMemoryKeyValueStore {
        private final List<Write> changelog;

        LoggedStore(List<Write> changelog) {
            super("actors");
            this.changelog = changelog;
        }

        @Override
        public synchronized void put(Bytes key, byte[] value) {
            changelog.add(write(key.get(), value, changelog.size()));
            super.put(key, value);
        }

        @Override
        public synchronized byte[] delete(Bytes key) {
            changelog.add(write(key.get(), null, changelog.size()));
            return super.delete(key);
        }
    }

    private static Write write(byte[] key, byte[] value, long position) {
        return new Write(ByteString.copyFrom(key), value == null ? null : ByteString.copyFrom(value), position);
    }
}
