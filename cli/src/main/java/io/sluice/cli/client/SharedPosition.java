package io.sluice.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import io.sluice.api.name.Labels;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.SharedTopic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The place just after one atespace's record in {@code policy-mutations}. Records are copied in order, so a resolver that
 * has reached it has every atespace's earlier records too.
 */
record SharedPosition(String topicId, String atespace, long offset) {
    private static final Duration POLL = Duration.ofMillis(20);

    /**
     * The place after the last record that belongs to an atespace, or null if there is none. The topic's end will not
     * do: a transaction's marker may be there, which no resolver ever sees.
     */
    static @Nullable SharedPosition last(KafkaSettings kafka, SharedTopic topic, Duration timeout) {
        long end = topic.ends().getFirst();
        if (end == 0) {
            return null;
        }
        TopicPartition partition = new TopicPartition(kafka.topics().policyMutations(), 0);
        Consumer<byte[], byte[]> consumer = open(kafka);
        try {
            consumer.assign(List.of(partition));
            long start = consumer.beginningOffsets(List.of(partition), timeout).getOrDefault(partition, 0L);
            SharedPosition last = null;
            for (long span = 2; last == null && end > start; span *= 2) {
                long from = Math.max(start, end - span);
                consumer.seek(partition, from);
                Stopwatch waited = Stopwatch.createStarted();
                while (consumer.position(partition, timeout) < end) {
                    if (waited.elapsed().compareTo(timeout) > 0) {
                        throw new TimeoutException();
                    }
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                        String key = record.key() == null ? "" : new String(record.key(), UTF_8);
                        if (Labels.isLabel(key)) {
                            last = new SharedPosition(topic.id().toString(), key, record.offset() + 1);
                        }
                    }
                }
                end = from;
            }
            return last;
        } catch (KafkaException e) {
            throw KafkaUnavailableException.of(kafka, "read the end of " + partition.topic(), e);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static Consumer<byte[], byte[]> open(KafkaSettings kafka) {
        Map<String, Object> config = kafka.readerConfig(
                Map.of(),
                Map.of(
                        ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                        "read_committed",
                        // A fetch at the end of the topic holds up the next one for this long.
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                        (int) POLL.toMillis()));
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}
