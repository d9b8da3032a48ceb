package io.sluice.resolver.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import com.google.protobuf.InvalidProtocolBufferException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.events.Mutation;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.events.SharedMutation;
import io.sluice.events.UnreadableMutationException;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.resolver.Sample;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.LogDescription;
import io.sluice.topics.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test the real topology on Kafka's test driver, with a log of one partition and no registry. */
abstract class OnTopology {
    static final Topics TOPICS = Topics.DEFAULT;
    static final LogDescription LOG = new LogDescription("log-id", 1);

    final CountDownLatch stopping = new CountDownLatch(1);
    final StreamMetrics metrics = StreamMetrics.in(new SimpleMeterRegistry());
    long now = Sample.START.toEpochMilli();
    int registryFailures;
    // Whether the task is to write its own records back to the log.
    boolean owed = true;
    TopologyTestDriver driver;
    TestInputTopic<byte[], byte[]> log;

    // A value on the log is an index into this list.
    private final List<Object> values = new ArrayList<>();

    @BeforeEach
    void start(@TempDir Path dir) {
        Properties config = new Properties();
        config.setProperty(StreamsConfig.STATE_DIR_CONFIG, dir.toString());
        ResolverTopology topology = new ResolverTopology(
                TOPICS,
                LOG,
                () -> (_, value) -> (Mutation) decode(value),
                () -> (_, value) -> (SharedMutation) decode(value),
                List.of(new PartitionStatus()),
                (_, _) -> owed,
                stopping,
                metrics);
        driver = new TopologyTestDriver(topology.build(), config);
        log = driver.createInputTopic(TOPICS.actorMutations(), new ByteArraySerializer(), new ByteArraySerializer());
    }

    @AfterEach
    void stop() {
        driver.close();
    }

    void publish(Mutation... mutations) {
        for (Mutation mutation : mutations) {
            log.pipeInput(mutation.actor().name().key(), encode(mutation), now);
        }
    }

    void beat(String source, long time) {
        pipe(new Heartbeat(source, time, LOG.partitionCount()).toRecord(TOPICS.actorMutations(), 0));
    }

    void pipe(ProducerRecord<byte[], byte[]> record) {
        log.pipeInput(new TestRecord<>(record.key(), record.value(), record.headers(), now));
    }

    byte[] encode(Object mutation) {
        values.add(mutation);
        return Ints.toByteArray(values.size() - 1);
    }

    /** The records written to a topic since it was last read. */
    List<TestRecord<byte[], byte[]>> read(String topic) {
        return driver.createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                .readRecordsToList();
    }

    /** A record of the effective topic: a mark and its time, or a name and its hosts, "no policy" or "gone". */
    static String describe(TestRecord<byte[], byte[]> record) {
        try {
            if (EffectiveTopic.isMarkKey(record.key())) {
                return "mark " + Mark.parseFrom(record.value()).getCompleteUntilMillis();
            }
            String name = new String(record.key(), UTF_8);
            if (record.value() == null) {
                return name + " gone";
            }
            EffectiveRecord effective = EffectiveRecord.parseFrom(record.value());
            List<String> hosts = Sample.hosts(Sample.rulesOf(effective));
            if (effective.getGeneration().isEmpty()) {
                return name + " no policy" + (hosts.isEmpty() ? "" : ", yet " + hosts);
            }
            return name + " " + hosts;
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
    }

    private Object decode(byte[] value) {
        if (value.length != Integer.BYTES) {
            throw new UnreadableMutationException("not a mutation");
        }
        if (registryFailures-- > 0) {
            throw new RegistryUnavailableException("no answer");
        }
        return values.get(Ints.fromByteArray(value));
    }
}
