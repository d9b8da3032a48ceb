package io.sluice.cli.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reports, on a thread of its own, the key of each record that the mutation log gains from now on. */
final class LogTail implements AutoCloseable {
    private static final Duration POLL = Duration.ofMinutes(1);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final CompletableFuture<Void> terminated;

    LogTail(KafkaSettings kafka, int partitions, Consumer<String> listener) {
        consumer = new KafkaConsumer<>(
                kafka.clientConfig(Map.of(), Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed")),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        List<TopicPartition> log = IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(kafka.topics().actorMutations(), partition))
                .toList();
        consumer.assign(log);
        consumer.endOffsets(log).forEach(consumer::seek);
        terminated =
                CompletableFuture.runAsync(() -> follow(listener), task -> new Thread(task, "sluice-log-tail").start());
    }

    CompletableFuture<Void> terminated() {
        return terminated;
    }

    private void follow(Consumer<String> listener) {
        try (consumer) {
            while (true) {
                consumer.poll(POLL).forEach(record -> {
                    if (record.key() != null) {
                        listener.accept(new String(record.key(), UTF_8));
                    }
                });
            }
        } catch (WakeupException closed) {
            // How close() ends the loop.
        }
    }

    @Override
    public void close() {
        consumer.wakeup();
        terminated.join();
    }
}
