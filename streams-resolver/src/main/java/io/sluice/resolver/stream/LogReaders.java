package io.sluice.resolver.stream;

import com.google.common.base.Suppliers;
import io.sluice.resolver.history.Replay;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Lends out a few consumers that read single records of the log. They are opened when first needed, and belong to no
 * group, so they take no right but to read the log. Safe for any thread.
 */
public final class LogReaders implements AutoCloseable {
    private static final int MAX_READERS = 4;
    private static final Duration TIMEOUT = Duration.ofSeconds(4);
    // A fetch always brings one whole batch. What follows it is seldom about the same name.
    private static final int FETCH_BYTES = 16 * 1024;

    private final KafkaSettings kafka;
    private final Supplier<MutationReader> decoder;
    private final Semaphore permits = new Semaphore(MAX_READERS, true);
    // Guarded by this, as is closed.
    private final Deque<Consumer<byte[], byte[]>> idle = new ArrayDeque<>();
    private boolean closed;

    public LogReaders(KafkaSettings kafka) {
        this.kafka = kafka;
        decoder = Suppliers.memoize(() -> MutationReader.impatient(
                kafka.topics().actorMutations(),
                ResolverStream.deserializer(kafka),
                ResolverStream.sharedDeserializer(kafka)));
    }

    /** Throws {@link KafkaUnavailableException} if no reader comes free, or if the log does not answer. */
    public Loan lend(int partition) throws InterruptedException {
        if (!permits.tryAcquire(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new KafkaUnavailableException("all " + MAX_READERS + " readers of history are busy");
        }
        return new Loan(new TopicPartition(kafka.topics().actorMutations(), partition));
    }

    @Override
    public synchronized void close() {
        closed = true;
        idle.forEach(LogReaders::discard);
        idle.clear();
    }

    private synchronized @Nullable Consumer<byte[], byte[]> takeIdle() {
        return idle.poll();
    }

    private synchronized void giveBack(Consumer<byte[], byte[]> consumer) {
        if (closed) {
            discard(consumer);
        } else {
            idle.push(consumer);
        }
    }

    private static void discard(Consumer<byte[], byte[]> consumer) {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private Consumer<byte[], byte[]> open() {
        Map<String, Object> config = kafka.readerConfig(
                Map.of(),
                Map.of(
                        // The index lists only committed records, so an open transaction need not hold a read up.
                        ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                        "read_uncommitted",
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                        "none",
                        ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                        FETCH_BYTES,
                        // After a seek, the next fetch waits for the one that the consumer had sent ahead.
                        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                        0));
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** One read's use of one partition. Confined to that read's thread. */
    public final class Loan implements AutoCloseable {
        private final TopicPartition partition;
        private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
        private @Nullable Consumer<byte[], byte[]> consumer;

        private Loan(TopicPartition partition) {
            this.partition = partition;
        }

        public Replay replay() {
            return new LogReplay(this::read, decoder.get());
        }

        private @Nullable ConsumerRecord<byte[], byte[]> read(long offset) {
            while (!fetched.isEmpty() && fetched.element().offset() < offset) {
                fetched.remove();
            }
            if (fetched.isEmpty() || fetched.element().offset() != offset) {
                fetched.clear();
                fetch(offset);
            }
            return fetched.peek();
        }

        private void fetch(long offset) {
            if (consumer == null) {
                consumer = Objects.requireNonNullElseGet(takeIdle(), LogReaders.this::open);
                consumer.assign(List.of(partition));
            }
            consumer.seek(partition, offset);
            try {
                consumer.poll(TIMEOUT).forEach(fetched::add);
            } catch (OffsetOutOfRangeException trimmed) {
                return;
            }
            if (fetched.isEmpty()) {
                throw new KafkaUnavailableException("Kafka did not give record " + offset + " of " + partition
                        + " within " + TIMEOUT.toSeconds() + " s");
            }
        }

        @Override
        public void close() {
            try {
                if (consumer != null) {
                    giveBack(consumer);
                }
            } finally {
                permits.release();
            }
        }
    }
}
