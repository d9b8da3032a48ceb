package io.sluice.resolver.stream;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.LogDescription;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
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
 * revocation that went to a new partition, which Kafka Streams takes minutes to notice.
 */
// A send's outcome arrives in its callback, and the periodic task catches what it throws.
@SuppressWarnings("FutureReturnValueIgnored")
public final class Heartbeats implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeats.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** Asks Kafka whether the log is still the one that is being resolved. */
    interface LogCheck extends AutoCloseable {
        boolean confirm();

        @Override
        default void close() {}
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

    /** {@code onChange} is told, on the heartbeats' own thread, whenever the log is found not to be {@code log}. */
    public static Heartbeats start(
            KafkaSettings kafka,
            LogDescription log,
            Consumer<UnusableLogException> onChange,
            Clock clock,
            MeterRegistry registry) {
        Map<String, Object> config = kafka.clientConfig(
                Map.of(),
                Map.of(
                        // A lost or doubled heartbeat is harmless, and the next one is a better retry.
                        ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false,
                        ProducerConfig.RETRIES_CONFIG, 0,
                        ProducerConfig.LINGER_MS_CONFIG, 0,
                        ProducerConfig.MAX_BLOCK_MS_CONFIG, 1000,
                        ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 3000,
                        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 3000));
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        Heartbeats heartbeats = new Heartbeats(
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()),
                kafka.topics().actorMutations(),
                log.partitionCount(),
                new LogWatch(kafka, log, onChange),
                clock,
                registry);
        heartbeats.timer.scheduleWithFixedDelay(heartbeats::beat, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return heartbeats;
    }

    void beat() {
        // Read first, so that whatever was acknowledged by this time went to the log that is confirmed next.
        Heartbeat heartbeat = new Heartbeat(Heartbeat.RESOLVER, clock.millis(), partitionCount);
        if (!check.confirm()) {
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
        check.close();
    }
}
