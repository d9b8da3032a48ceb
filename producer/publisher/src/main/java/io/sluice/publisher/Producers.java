package io.sluice.publisher;

import static org.apache.kafka.clients.producer.ProducerConfig.BATCH_SIZE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.LINGER_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.MAX_BLOCK_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.PARTITIONER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.TRANSACTIONAL_ID_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.TRANSACTION_TIMEOUT_CONFIG;

import io.sluice.api.name.LogPosition;
import io.sluice.topics.KafkaSettings;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes Kafka producers that keep the log's rules, whatever the operator's properties say. */
public final class Producers {
    // An open transaction hides every later record in its partitions, revocations included.
    private static final int TRANSACTION_TIMEOUT_MILLIS = 5000;

    private static final Map<String, Object> DEFAULTS = Map.of(
            LINGER_MS_CONFIG, 0,
            // A request holds one batch of each partition, so this decides how many requests a backlog takes.
            BATCH_SIZE_CONFIG, 64 * 1024,
            MAX_BLOCK_MS_CONFIG, 10_000,
            REQUEST_TIMEOUT_MS_CONFIG, 5000,
            // Long enough for a crashed broker's partitions to find new leaders.
            DELIVERY_TIMEOUT_MS_CONFIG, 45_000);
    private static final Map<String, Object> REQUIRED = Map.of(
            ENABLE_IDEMPOTENCE_CONFIG,
            true,
            PARTITIONER_IGNORE_KEYS_CONFIG,
            false,
            TRANSACTION_TIMEOUT_CONFIG,
            TRANSACTION_TIMEOUT_MILLIS);

    private Producers() {}

    static Producer<byte[], byte[]> plain(KafkaSettings settings) {
        return open(config(settings));
    }

    public static Producer<byte[], byte[]> transactional(KafkaSettings settings, String transactionalId) {
        Map<String, Object> config = config(settings);
        config.put(TRANSACTIONAL_ID_CONFIG, transactionalId);
        return open(config);
    }

    /** The first position that reflects the record. */
    static LogPosition positionAfter(RecordMetadata written) {
        return new LogPosition(written.partition(), written.offset() + 1);
    }

    private static Map<String, Object> config(KafkaSettings settings) {
        Map<String, Object> config = settings.writerConfig(DEFAULTS, REQUIRED);
        config.remove(PARTITIONER_CLASS_CONFIG);
        return config;
    }

    private static Producer<byte[], byte[]> open(Map<String, Object> config) {
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }
}
