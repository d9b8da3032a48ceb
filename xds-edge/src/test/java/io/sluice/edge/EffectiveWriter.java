package io.sluice.edge;

import static com.google.common.util.concurrent.Futures.getUnchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Plays the resolver's part, and the operator's. Every record is one position further on than the one before. */
final class EffectiveWriter implements AutoCloseable {
    static final String LOG_ID = "log";

    final String name;
    long position;

    private final KafkaSettings kafka;
    private final int partitions;
    private final Admin admin;
    private final List<Producer<byte[], byte[]>> producers = new ArrayList<>();
    private Producer<byte[], byte[]> plain;

    EffectiveWriter(KafkaSettings kafka, int partitions) {
        this.kafka = kafka;
        this.name = kafka.topics().effective();
        this.partitions = partitions;
        this.admin = Admin.create(kafka.clientConfig(Map.of("retry.backoff.ms", 10), Map.of()));
        create(kafka.topics().epochs(), 1);
        create();
    }

    /** An Actor's record, or its tombstone if given null. */
    ProducerRecord<byte[], byte[]> record(String actor, EffectiveRecord value) {
        return record(ActorName.parse(actor).partition(partitions), actor, value == null ? null : value.toByteArray());
    }

    ProducerRecord<byte[], byte[]> record(int partition, String key, byte[] value) {
        return new ProducerRecord<>(
                name, partition, key.getBytes(UTF_8), value, List.of(EffectiveTopic.positionHeader(++position)));
    }

    ProducerRecord<byte[], byte[]> mark(int partition, long completeUntilMillis) {
        Mark mark = Mark.newBuilder()
                .setLogId(LOG_ID)
                .setPartitionCount(partitions)
                .setCompleteUntilMillis(completeUntilMillis)
                .build();
        return record(partition, new String(EffectiveTopic.markKey(), UTF_8), mark.toByteArray());
    }

    void write(String actor, EffectiveRecord value) {
        write(record(actor, value));
    }

    void write(ProducerRecord<byte[], byte[]> record) {
        getUnchecked(plain.send(record));
    }

    void writeAll(List<ProducerRecord<byte[], byte[]>> records) {
        records.stream().map(plain::send).toList().forEach(sent -> getUnchecked(sent));
    }

    /** Writes a record in a transaction, and leaves that open. */
    Producer<byte[], byte[]> begin(ProducerRecord<byte[], byte[]> record) {
        Producer<byte[], byte[]> producer = producer(Map.of("transactional.id", name + UUID.randomUUID()));
        producer.initTransactions();
        producer.beginTransaction();
        getUnchecked(producer.send(record));
        return producer;
    }

    String actorIn(int partition) {
        return IntStream.range(0, 1000)
                .mapToObj(i -> "in" + partition + "/actor" + i)
                .filter(actor -> ActorName.parse(actor).partition(partitions) == partition)
                .findFirst()
                .orElseThrow();
    }

    void recreate() {
        getUnchecked(admin.deleteTopics(List.of(name)).all());
        create();
    }

    void addPartition() {
        getUnchecked(admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions + 1)))
                .all());
    }

    void set(String setting, String value) {
        set(new ConfigResource(ConfigResource.Type.TOPIC, name), setting, value);
    }

    /** Has the broker compact a partition until no record of {@code key}, nor its tombstone, is left. */
    void compactAway(int partition, String key) {
        set(new ConfigResource(ConfigResource.Type.BROKER, ""), "log.cleaner.backoff.ms", "50");
        set("min.cleanable.dirty.ratio", "0");
        set("min.compaction.lag.ms", "0");
        set("segment.ms", "1");
        set("delete.retention.ms", "0");
        TopicPartition target = new TopicPartition(name, partition);
        Map<String, Object> config = kafka.clientConfig(Map.of("fetch.max.wait.ms", 10), Map.of());
        try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(target));
            Deployment.until(() -> {
                // Only closed segments are compacted, and a write closes one.
                write(mark(partition, 1));
                long end = consumer.endOffsets(List.of(target)).get(target);
                consumer.seekToBeginning(List.of(target));
                boolean found = false;
                while (consumer.position(target) < end) {
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                        found |= key.equals(new String(record.key(), UTF_8));
                    }
                }
                return !found;
            });
        }
        set("delete.retention.ms", String.valueOf(Duration.ofDays(1).toMillis()));
        set("min.compaction.lag.ms", String.valueOf(Duration.ofMinutes(1).toMillis()));
    }

    @Override
    public void close() {
        producers.forEach(producer -> producer.close(Duration.ZERO));
        admin.close(Duration.ZERO);
    }

    private void set(ConfigResource resource, String setting, String value) {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET);
        getUnchecked(
                admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
        Deployment.until(() -> {
            ConfigEntry seen = getUnchecked(
                            admin.describeConfigs(List.of(resource)).all())
                    .get(resource)
                    .get(setting);
            return seen != null && Double.parseDouble(seen.value()) == Double.parseDouble(value);
        });
    }

    private void create() {
        create(name, partitions);
        plain = producer(Map.of());
    }

    private void create(String topicName, int partitionCount) {
        NewTopic topic = new NewTopic(topicName, partitionCount, (short) 1)
                .configs(Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "60000"));
        var id = getUnchecked(admin.createTopics(List.of(topic)).topicId(topicName));
        Deployment.until(() -> admin.listTopics().listings().get().stream()
                .anyMatch(listing -> listing.topicId().equals(id)));
    }

    private Producer<byte[], byte[]> producer(Map<String, ?> extra) {
        Map<String, ?> quick = Map.of("linger.ms", 0, "retry.backoff.ms", 10, "batch.size", 1 << 18);
        Producer<byte[], byte[]> producer = new KafkaProducer<>(
                kafka.clientConfig(quick, extra), new ByteArraySerializer(), new ByteArraySerializer());
        producers.add(producer);
        return producer;
    }
}
