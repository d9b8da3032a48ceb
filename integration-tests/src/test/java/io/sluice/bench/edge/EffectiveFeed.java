package io.sluice.bench.edge;

import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Writes the effective topic in the resolver's place, with a mark in each partition once a second. */
final class EffectiveFeed implements AutoCloseable {
    static final int PARTITIONS = 4;

    private final String topic;
    private final Producer<byte[], byte[]> producer;
    private final ScheduledExecutorService marker = Executors.newSingleThreadScheduledExecutor();
    private volatile Exception failure;
    private int actors;
    // Guarded by this, so that positions reach a partition in order.
    private long position = System.currentTimeMillis() * 1000;

    @SuppressWarnings("FutureReturnValueIgnored") // Without marks, lookups are refused and their rows fail.
    EffectiveFeed(KafkaSettings kafka) throws Exception {
        topic = kafka.topics().effective();
        // Or the broker would start compacting, on the same cores, in the middle of some row.
        try (Admin admin = Admin.create(kafka.clientConfig(Map.of(), Map.of()))) {
            ConfigEntry aDay = new ConfigEntry("min.compaction.lag.ms", "86400000");
            admin.incrementalAlterConfigs(Map.of(
                            new ConfigResource(ConfigResource.Type.TOPIC, topic),
                            List.of(new AlterConfigOp(aDay, AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
        }
        producer = new KafkaProducer<>(
                kafka.clientConfig(Map.of("linger.ms", 0, "batch.size", 256 * 1024), Map.of()),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        marker.scheduleAtFixedRate(this::mark, 0, 1, TimeUnit.SECONDS);
    }

    /** Adds Actors until there are {@code total}. */
    void fill(int total) throws Exception {
        for (; actors < total; actors++) {
            put(actors, Population.original(actors));
        }
        flush();
    }

    int actors() {
        return actors;
    }

    void put(int actor, EffectiveRecord record) {
        ActorName name = Population.identity(actor).name();
        send(name.partition(PARTITIONS), name.key(), record.toByteArray());
    }

    /** Returns once Kafka has everything that was put, and throws if it has ever refused a record. */
    void flush() throws Exception {
        producer.flush();
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void close() {
        marker.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private void mark() {
        Mark mark = Mark.newBuilder()
                .setLogId("bench")
                .setPartitionCount(PARTITIONS)
                .setCompleteUntilMillis(System.currentTimeMillis())
                .build();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            send(partition, EffectiveTopic.markKey(), mark.toByteArray());
        }
    }

    private synchronized void send(int partition, byte[] key, byte[] value) {
        var record =
                new ProducerRecord<>(topic, partition, key, value, List.of(EffectiveTopic.positionHeader(++position)));
        var _ = producer.send(record, (written, refusal) -> {
            if (refusal != null) {
                failure = refusal;
            }
        });
    }
}
