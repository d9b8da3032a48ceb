package io.sluice.resolver.stream;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.LogDescription;
import io.sluice.topics.TopicAdmin;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the resolver's heartbeat into every partition of the log. A partition has at most one on its way, so an outage
 * leaves no queue of old ones behind. The time is read before the send, so whatever the log had acknowledged by then is
 * earlier in the partition, however late the heartbeat lands.
 *
 * <p>A heartbeat is sent only after Kafka has confirmed the log's ID and partition count. Otherwise it would vouch for a
 * revocation that went to a new partition, which Kafka Streams takes minutes to notice. It also waits until the shared
 * documents' changes of its time have been copied into the log, which the same thread goes on doing between beats.
 */
// A send's outcome arrives in its callback, and the periodic task catches what it throws.
@SuppressWarnings("FutureReturnValueIgnored")
public final class Heartbeats implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeats.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration COPY_PAUSE = Duration.ofMillis(2);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    /** Makes sure that the log is the one that is being resolved, and holds all that a heartbeat would vouch for. */
    interface LogCheck extends AutoCloseable {
        /** Why that is not so, or empty if it is. */
        Optional<String> failure();

        @Override
        default void close() {}
    }

    private record WholeLog(TopicAdmin admin, LogWatch watch, SharedCopier copier) implements LogCheck {
        @Override
        public Optional<String> failure() {
            if (!watch.confirm()) {
                return Optional.of(watch.lastFailure());
            }
            return copier.catchUp() ? Optional.empty() : Optional.of(copier.lastFailure());
        }

        @Override
        public void close() {
            admin.close();
            copier.close();
        }
    }

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final int partitionCount;
    private final LogCheck check;
    private final Clock clock;
    private final Counter failures;
    private final Set<Integer> inFlight = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
            .setNameFormat("resolver-heartbeats")
            .setDaemon(true)
            .build());

    // Written only by the timer's thread.
    private volatile String problem = "";

    Heartbeats(
            Producer<byte[], byte[]> producer,
            String topic,
            int partitionCount,
            LogCheck check,
            Clock clock,
            MeterRegistry registry) {
        this.producer = producer;
        this.topic = topic;
        this.partitionCount = partitionCount;
        this.check = check;
        this.clock = clock;
        this.failures = Counter.builder("sluice.resolver.heartbeat.failures")
                .description("Heartbeats that could not be written")
                .register(registry);
    }

    /** {@code onFatal} is told, on the heartbeats' own thread, of a fault that only an operator can mend. */
    public static Heartbeats start(
            KafkaSettings kafka,
            LogDescription log,
            Consumer<RuntimeException> onFatal,
            Clock clock,
            MeterRegistry registry) {
        Map<String, Object> config = kafka.writerConfig(
                Map.of(),
                Map.of(
                        // A lost or doubled heartbeat is harmless, and the next one is a better retry.
                        ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false,
                        ProducerConfig.RETRIES_CONFIG, 0,
                        ProducerConfig.LINGER_MS_CONFIG, 0,
                        ProducerConfig.MAX_BLOCK_MS_CONFIG, 1000,
                        ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 3000,
                        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 3000));
        Producer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        String topic = kafka.topics().actorMutations();
        TopicAdmin admin = new TopicAdmin(kafka);
        SharedCopier copier = new SharedCopier(kafka, log, admin, producer, onFatal);
        LogCheck check = new WholeLog(admin, new LogWatch(admin, topic, log, onFatal), copier);
        Heartbeats heartbeats = new Heartbeats(producer, topic, log.partitionCount(), check, clock, registry);
        heartbeats.timer.scheduleWithFixedDelay(copier::copyArrival, 0, COPY_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        heartbeats.timer.scheduleWithFixedDelay(heartbeats::beat, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return heartbeats;
    }

    /** Why the latest heartbeat was withheld, or empty if it was not. Safe for any thread. */
    public String problem() {
        return problem;
    }

    void beat() {
        // Read first, so that whatever was acknowledged by this time went to the log that is confirmed next.
        Heartbeat heartbeat = new Heartbeat(Heartbeat.RESOLVER, clock.millis(), partitionCount);
        Optional<String> failure = check.failure();
        problem = failure.orElse("");
        if (failure.isPresent()) {
            failures.increment(partitionCount);
            return;
        }
        for (int partition = 0; partition < partitionCount; partition++) {
            if (inFlight.add(partition)) {
                send(heartbeat, partition);
            }
        }
    }

    private void send(Heartbeat heartbeat, int partition) {
        try {
            producer.send(heartbeat.toRecord(topic, partition), (metadata, failure) -> settle(partition, failure));
        } catch (RuntimeException e) {
            settle(partition, e);
        }
    }

    private void settle(int partition, @Nullable Exception failure) {
        inFlight.remove(partition);
        if (failure != null) {
            failures.increment();
            LOG.debug("No heartbeat was written to {}-{}", topic, partition, failure);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        producer.close(Duration.ZERO);
        // The copier's consumer is not safe for two threads.
        if (Uninterruptibles.awaitTerminationUninterruptibly(timer, STOP_TIMEOUT)) {
            check.close();
        }
    }
}
