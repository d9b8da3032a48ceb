package io.sluice.topics;

import com.google.common.collect.ImmutableMap;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;

/**
 * How to reach one deployment's Kafka and schema registry.
 *
 * @param properties Kafka client properties and, under Confluent's names, the registry's; they may hold secrets
 */
public record KafkaSettings(Topics topics, Map<String, String> properties) {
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

    /** Leaves the properties out, so that logging these settings cannot leak a password. */
    @Override
    public String toString() {
        return topics.prefix() + " at " + bootstrapServers();
    }
}
