package io.sluice.resolver.stream;

import static org.apache.kafka.streams.StreamsConfig.mainConsumerPrefix;
import static org.apache.kafka.streams.StreamsConfig.producerPrefix;

import com.google.common.net.HostAndPort;
import io.sluice.resolver.store.StoreTuning;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicPlan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.DefaultProductionExceptionHandler;
import org.apache.kafka.streams.errors.LogAndFailProcessingExceptionHandler;

/**
 * How one instance runs Kafka Streams.
 *
 * @param self where other instances reach this one's read API
 */
public record StreamSettings(KafkaSettings kafka, Path stateDir, HostAndPort self, int standbyReplicas) {
    StreamsConfig toConfig(int partitionCount) {
        return new StreamsConfig(kafka.clientConfig(tuning(partitionCount), required()));
    }

    /** Client settings have no prefix where possible, because a prefixed one would beat the operator's. */
    private static Map<String, Object> tuning(int partitionCount) {
        Map<String, Object> config = new HashMap<>();
        int threads = Math.min(partitionCount, Runtime.getRuntime().availableProcessors() / 2);
        config.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, Math.max(1, threads));

        // Output is invisible until it commits. Each poll ends in a commit, so the interval only caps a long one.
        // It leaves room for a full poll, since the thread processes nothing while it commits.
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 500);
        config.put(StreamsConfig.POLL_MS_CONFIG, 20);
        config.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
        config.put(producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 1);

        // A backlog is worked off in large batches, which spreads the cost of each commit.
        config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 5000);
        config.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 10_000);
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 * 1024);
        config.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, StoreTuning.class);

        // These bound how long a crashed instance holds its partitions, and hides later output behind its transaction.
        config.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 6000);
        config.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
        // With the 10 s that an untuned broker may take to notice the timeout, this still keeps within 15 s.
        config.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 4000);

        // A Kafka outage of any length is waited out.
        config.put(StreamsConfig.TASK_TIMEOUT_MS_CONFIG, Duration.ofDays(365).toMillis());
        return config;
    }

    private Map<String, Object> required() {
        Map<String, Object> config = new HashMap<>();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, kafka.topics().resolverApplication());
        config.put(StreamsConfig.APPLICATION_SERVER_CONFIG, self.toString());
        config.put(StreamsConfig.STATE_DIR_CONFIG, stateDir.toString());
        config.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, standbyReplicas);
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        // A handler that went on after a failure would drop a record, which may be a revocation.
        config.put(StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG, LogAndFailProcessingExceptionHandler.class);
        config.put(StreamsConfig.PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG, DefaultProductionExceptionHandler.class);
        // There is no global store, but Kafka Streams warns at every start unless this is set, for its assignor too.
        // Its constant is deprecated.
        String globalHandler = "processing.exception.handler.global.enabled";
        config.put(globalHandler, true);
        config.put(mainConsumerPrefix(globalHandler), true);
        // Only this protocol runs on supplied clients.
        config.put(StreamsConfig.GROUP_PROTOCOL_CONFIG, "classic");
        // The consumer must leave resets to Kafka Streams, whose seek is checked.
        config.put(mainConsumerPrefix(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG), "none");
        // An older store may have missed changelog tombstones.
        config.put(
                StreamsConfig.STATE_CLEANUP_DIR_MAX_AGE_MS_CONFIG,
                TopicPlan.TOMBSTONE_RETENTION.dividedBy(2).toMillis());
        return config;
    }
}
