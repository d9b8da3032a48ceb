package io.sluice.topics;

import com.google.common.collect.ImmutableMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * How to reach one deployment's Kafka and schema registry.
 *
 * @param properties Kafka client properties and, under Confluent's names, the registry's; they may hold secrets
 */
public record KafkaSettings(Topics topics, Map<String, String> properties) {
    // The operator means these for the resolver's stream. One alone could contradict a consumer's other defaults.
    private static final Set<String> MEMBERSHIP = Set.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
            ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
            ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG);
    // Kafka's own default.
    private static final int ADMIN_REQUEST_MILLIS = 30_000;

    public KafkaSettings {
        properties = ImmutableMap.copyOf(properties);
    }

    public static KafkaSettings of(Topics topics, String bootstrapServers, String registryUrl) {
        return new KafkaSettings(
                topics,
                Map.of(
                        CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG,
                        bootstrapServers,
                        "schema.registry.url",
                        registryUrl));
    }

    public KafkaSettings inEpoch(int epoch) {
        return new KafkaSettings(topics.inEpoch(epoch), properties);
    }

    public String bootstrapServers() {
        return properties.getOrDefault(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "");
    }

    /** A client's configuration: {@code defaults}, then the operator's properties, then what correctness requires. */
    public Map<String, Object> clientConfig(Map<String, ?> defaults, Map<String, ?> required) {
        Map<String, Object> config = new HashMap<>(defaults);
        config.putAll(properties);
        config.putAll(required);
        return config;
    }

    /** A {@link #clientConfig} for an admin client that gives a frozen broker up after one request's timeout. */
    public Map<String, Object> adminConfig(Map<String, ?> defaults, Map<String, ?> required) {
        Map<String, Object> config = clientConfig(defaults, required);
        Object request = config.getOrDefault(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ADMIN_REQUEST_MILLIS);
        // Without this, a client that first meets a frozen broker waits five minutes for it.
        config.putIfAbsent(AdminClientConfig.METADATA_RECOVERY_REBOOTSTRAP_TRIGGER_MS_CONFIG, request.toString());
        return config;
    }

    /** A {@link #clientConfig} for a consumer that is assigned its partitions. It joins, commits and creates nothing. */
    public Map<String, Object> readerConfig(Map<String, ?> defaults, Map<String, ?> required) {
        Map<String, Object> config = clientConfig(
                defaults,
                Map.of(
                        ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false,
                        ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false));
        config.keySet().removeAll(MEMBERSHIP);
        config.putAll(required);
        return config;
    }

    /** A {@link #clientConfig} for a producer that waits for every in-sync replica, and has no transactions of its own. */
    public Map<String, Object> writerConfig(Map<String, ?> defaults, Map<String, ?> required) {
        Map<String, Object> config = clientConfig(defaults, Map.of(ProducerConfig.ACKS_CONFIG, "all"));
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.putAll(required);
        return config;
    }

    /** Leaves the properties out, so that logging these settings cannot leak a password. */
    @Override
    public String toString() {
        return topics.prefix() + " at " + bootstrapServers();
    }
}
