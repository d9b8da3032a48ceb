package io.sluice.failover;

import com.google.protobuf.ByteString;
import io.sluice.api.name.ActorIdentity;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Writes a one-partition effective topic as a resolver would, marks included, and stalls when told to. */
final class Feed implements AutoCloseable {
    private static final ByteString SMALL_POLICY = policy(List.of("api.example.test"));

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final KafkaProducer<byte[], byte[]> producer;
    private final String topic;
    private final String logId;
    private volatile boolean stalled;
    // Guarded by this.
    private long position;

    Feed(KafkaSettings kafka) {
        try (TopicAdmin admin = new TopicAdmin(kafka)) {
            admin.create(1, (short) 1);
            logId = admin.describeLog().logId();
        }
        topic = kafka.topics().effective();
        producer = new KafkaProducer<>(
                kafka.clientConfig(Map.of("linger.ms", 1, "batch.size", 1 << 18), Map.of()),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        var _ = timer.scheduleWithFixedDelay(this::mark, 0, 200, TimeUnit.MILLISECONDS);
    }

    static ByteString policy(List<String> hostnames) {
        return EffectiveEgressPolicy.newBuilder()
                .addRules(EgressRule.newBuilder().setHttp(HttpRule.newBuilder().addAllHostnames(hostnames)))
                .build()
                .toByteString();
    }

    void grant(ActorIdentity actor, String generation) {
        grant(actor, generation, SMALL_POLICY);
    }

    void grant(ActorIdentity actor, String generation, ByteString policy) {
        EffectiveRecord record = EffectiveRecord.newBuilder()
                .setUid(actor.uid().toString())
                .setGeneration(generation)
                .setPolicy(policy)
                .build();
        write(actor.name().key(), record.toByteArray());
    }

    void revoke(ActorIdentity actor) {
        write(actor.name().key(), null);
    }

    void flush() {
        producer.flush();
    }

    /** Stops the marks. Records can still be written, as by a resolver that works through a backlog. */
    void stall() {
        stalled = true;
    }

    void resume() {
        stalled = false;
    }

    @Override
    public void close() {
        timer.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private void mark() {
        if (!stalled) {
            Mark mark = Mark.newBuilder()
                    .setLogId(logId)
                    .setPartitionCount(1)
                    .setCompleteUntilMillis(System.currentTimeMillis())
                    .build();
            write(EffectiveTopic.markKey(), mark.toByteArray());
        }
    }

    private synchronized void write(byte[] key, byte[] value) {
        position++;
        var _ = producer.send(
                new ProducerRecord<>(topic, 0, key, value, List.of(EffectiveTopic.positionHeader(position))));
    }
}
