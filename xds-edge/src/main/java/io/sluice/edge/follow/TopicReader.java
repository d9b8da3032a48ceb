package io.sluice.edge.follow;

import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads the committed records of every partition, outside any group. Confined to the follower's thread.
 *
 * <p>A consumer carries its offsets over to a new topic of the same name, and says nothing. It fetches by topic ID,
 * though, so it cannot do that without fresh metadata. After any such update, records count only once the ID is confirmed.
 */
final class TopicReader implements AutoCloseable {
    private static final Map<String, Object> DEFAULTS = Map.of(
            // Bounds how long one commit, and one turn of the serving thread, can take, and what a collection copies.
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 500,
            ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20,
            // The kernel's own sizing, in place of Kafka's 64 KiB.
            ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    private static final Map<String, Object> REQUIRED = Map.of(
            ConsumerConfig.ISOLATION_LEVEL_CONFIG,
            "read_committed",
            // Skipping ahead would skip revocations.
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "none",
            // Its consumer does all its work within poll, so no update can come while the ID is being confirmed.
            ConsumerConfig.GROUP_PROTOCOL_CONFIG,
            "classic");

    private final KafkaSettings settings;
    private final Consumer<byte[], byte[]> consumer;
    private final List<TopicPartition> partitions = new ArrayList<>();
    private final List<Long> nextOffsets;
    private final BooleanSupplier sameTopic;
    private final MetadataUpdates metadata = new MetadataUpdates();

    /**
     * Reads each partition from its given offset, where zero stands for its first remaining record.
     *
     * @param sameTopic asks Kafka now whether the topic is the one that the offsets are of; false if it does not answer
     */
    TopicReader(KafkaSettings settings, List<Long> nextOffsets, BooleanSupplier sameTopic) {
        this.sameTopic = sameTopic;
        this.settings = settings;
        this.nextOffsets = new ArrayList<>(nextOffsets);
        Map<String, Object> config = settings.readerConfig(DEFAULTS, REQUIRED);
        consumer = new KafkaConsumer<>(config, metadata, new ByteArrayDeserializer());
        for (int partition = 0; partition < nextOffsets.size(); partition++) {
            partitions.add(new TopicPartition(settings.topics().effective(), partition));
        }
        consumer.assign(partitions);
        rewind();
    }

    ConsumerRecords<byte[], byte[]> poll(Duration wait) {
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
            if (!records.nextOffsets().isEmpty() && metadata.unconfirmed) {
                if (!sameTopic.getAsBoolean()) {
                    rewind();
                    return ConsumerRecords.empty();
                }
                metadata.unconfirmed = false;
            }
            records.nextOffsets().forEach((partition, next) -> nextOffsets.set(partition.partition(), next.offset()));
            return records;
        } catch (KafkaException e) {
            throw explained(e);
        }
    }

    List<Long> nextOffsets() {
        return List.copyOf(nextOffsets);
    }

    /** How far a partition has been read. Never waits. */
    long position(int partition) {
        long next = nextOffsets.get(partition);
        try {
            // Only the consumer knows where a partition starts that has yielded nothing so far.
            return next > 0 ? next : consumer.position(partitions.get(partition), Duration.ZERO);
        } catch (TimeoutException e) {
            return 0;
        } catch (KafkaException e) {
            throw explained(e);
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void rewind() {
        for (TopicPartition partition : partitions) {
            long offset = nextOffsets.get(partition.partition());
            if (offset == 0) {
                consumer.seekToBeginning(List.of(partition));
            } else {
                consumer.seek(partition, offset);
            }
        }
    }

    private RuntimeException explained(KafkaException failure) {
        String topic = settings.topics().effective();
        return failure instanceof OffsetOutOfRangeException lost
                ? new RebuildException(
                        RebuildException.Cause.OFFSET_LOST, "Kafka no longer has " + lost.offsetOutOfRangePartitions())
                : KafkaUnavailableException.of(settings, "read " + topic, failure);
    }

    /** A consumer tells its deserializers of each metadata update, from within its own calls. */
    private static final class MetadataUpdates extends ByteArrayDeserializer implements ClusterResourceListener {
        volatile boolean unconfirmed = true;

        @Override
        public void onUpdate(ClusterResource cluster) {
            unconfirmed = true;
        }
    }
}
