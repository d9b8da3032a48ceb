package io.sluice.topics;

import io.sluice.topics.EpochRecord.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads the epochs topic. The highest epoch published is the current one, in whatever order the records came. For one
 * thread at a time. Methods throw {@link KafkaUnavailableException}.
 */
public final class EpochReader implements AutoCloseable {
    /** How long earlier epochs stay live if the rebuild that replaced them never retires them. */
    public static final Duration MAX_OVERLAP = Duration.ofHours(1);

    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration SLICE = Duration.ofMillis(20);

    private final KafkaSettings settings;
    private final TopicPartition partition;
    private final Consumer<byte[], byte[]> consumer;
    // Each live epoch, and the time at which it retires those before it.
    private final NavigableMap<Integer, Long> live = new TreeMap<>(Map.of(Epochs.FIRST, 0L));

    public EpochReader(KafkaSettings settings) {
        this.settings = settings;
        partition = new TopicPartition(settings.topics().epochs(), 0);
        Map<String, Object> config =
                settings.readerConfig(Map.of(), Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
        consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(List.of(partition));
    }

    /** The epochs as of no earlier than this call. */
    public Epochs readToEnd() {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        try {
            long end = consumer.endOffsets(List.of(partition), TIMEOUT).getOrDefault(partition, 0L);
            while (end > 0 && consumer.position(partition, TIMEOUT) < end) {
                if (System.nanoTime() - deadline > 0) {
                    throw new TimeoutException();
                }
                consumer.poll(SLICE).forEach(this::take);
            }
        } catch (KafkaException e) {
            throw unreadable(e);
        }
        return epochs();
    }

    /** The epochs after whatever records come within {@code wait}. A silent Kafka is no failure. */
    public Epochs poll(Duration wait) {
        try {
            consumer.poll(wait).forEach(this::take);
        } catch (KafkaException e) {
            throw unreadable(e);
        }
        return epochs();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void take(ConsumerRecord<byte[], byte[]> record) {
        EpochRecord read = EpochRecord.read(record);
        // Passing over it could leave a role on an epoch that nothing writes to any more.
        if (read == null && record.value() != null) {
            throw new KafkaUnavailableException(
                    "offset %d of %s is not in this release's format".formatted(record.offset(), record.topic()));
        }
        if (read != null && read.stage() != Stage.CLAIMED && read.epoch() >= live.firstKey()) {
            long retiresAtMillis = read.stage() == Stage.SOLE ? 0 : record.timestamp() + MAX_OVERLAP.toMillis();
            live.merge(read.epoch(), retiresAtMillis, Math::min);
        }
    }

    private Epochs epochs() {
        long nowMillis = System.currentTimeMillis();
        live.descendingMap().entrySet().stream()
                .filter(epoch -> epoch.getValue() <= nowMillis)
                .map(Map.Entry::getKey)
                .findFirst()
                .ifPresent(oldest -> live.headMap(oldest).clear());
        return new Epochs(List.copyOf(live.keySet()));
    }

    private KafkaUnavailableException unreadable(KafkaException cause) {
        return KafkaUnavailableException.of(settings, "read " + partition.topic(), cause);
    }
}
