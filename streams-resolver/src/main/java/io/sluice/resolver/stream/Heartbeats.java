package io.sluice.resolver.stream;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.KafkaSettings;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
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
 */
// A send's outcome arrives in its callback, and the periodic task catches what it throws.
@SuppressWarnings("FutureReturnValueIgnored")
public final class Heartbeats implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeats.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final int partitionCount;
    private final Clock clock;
    private final Counter failures;
    private final Set<Integer> inFlight = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
            .setNameFormat("resolver-heartbeats")
            .setDaemon(true)
            .build());

    Heartbeats(
            Producer<byte[], byte[]> producer, String topic, int partitionCount, Clock clock, MeterRegistry registry) {
        this.producer = producer;
        this.topic = topic;
        this.partitionCount = partitionCount;
        this.clock = clock;
        this.failures = Counter.builder("sluice.resolver.heartbeat.failures")
                .description("Heartbeats that could not be written")
                .register(registry);
    }

    public static Heartbeats start(KafkaSettings kafka, int partitionCount, Clock clock, MeterRegistry registry) {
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
                partitionCount,
                clock,
                registry);
        heartbeats.timer.scheduleWithFixedDelay(heartbeats::beat, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return heartbeats;
    }

    void beat() {
        for (int partition = 0; partition < partitionCount; partition++) {
            if (inFlight.add(partition)) {
                send(partition);
            }
        }
    }

    private void send(int partition) {
        try {
            producer.send(
                    new Heartbeat(Heartbeat.RESOLVER, clock.millis()).toRecord(topic, partition),
                    (metadata, failure) -> settle(partition, failure));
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
    }
}
