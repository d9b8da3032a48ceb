package io.sluice.topics;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Compares what Kafka has with what Sluice needs, on the client of the {@link TopicAdmin} that made it. */
final class TopicChecks {
    private final KafkaSettings settings;
    private final AdminCalls calls;

    TopicChecks(KafkaSettings settings, AdminCalls calls) {
        this.settings = settings;
        this.calls = calls;
    }

    List<Finding> ofTopics(List<TopicKind> kinds, Topics names) {
        List<Finding> findings = new ArrayList<>();
        TopicDescription log = null;
        for (TopicKind kind : kinds) {
            TopicDescription topic = calls.describe(kind.nameIn(names));
            if (topic == null) {
                findings.add(new Finding(true, missing(kind, names)));
                continue;
            }
            if (kind == TopicKind.ACTOR_MUTATIONS) {
                log = topic;
            }
            if (log != null
                    && kind.followsLog()
                    && topic.partitions().size() != log.partitions().size()) {
                findings.add(new Finding(
                        true,
                        "topic %s has %d partitions but %s has %d; they must be equal, and partitions can never be added: move to a new prefix"
                                .formatted(
                                        topic.name(),
                                        topic.partitions().size(),
                                        log.name(),
                                        log.partitions().size())));
            }
            findings.addAll(ofSettings(kind, topic));
        }
        return findings;
    }

    private List<Finding> ofSettings(TopicKind kind, TopicDescription topic) {
        Config config = config(ConfigResource.Type.TOPIC, topic.name());
        if (config == null) {
            return List.of(new Finding(true, "topic " + topic.name() + " cannot be checked without DescribeConfigs"));
        }
        List<Finding> findings = new ArrayList<>();
        for (Setting setting :
                kind.settings(topic.partitions().getFirst().replicas().size())) {
            String actual = valueIn(config, setting.name());
            if (actual != null && !setting.accepts().test(actual)) {
                findings.add(new Finding(
                        setting.fatal(),
                        "topic %s has %s=%s; it must be %s"
                                .formatted(topic.name(), setting.name(), actual, setting.need())));
            }
        }
        return List.copyOf(findings);
    }

    List<Finding> ofBrokers() {
        for (Node broker : calls.brokers()) {
            Config config = config(ConfigResource.Type.BROKER, broker.idString());
            String backoff = config == null ? null : valueIn(config, TopicPlan.BACKOFF_SETTING);
            if (backoff != null && Long.parseLong(backoff) > TopicPlan.BACKOFF_MILLIS) {
                return List.of(new Finding(
                        false,
                        "broker %d has %s=%s; %d makes the slowest revocations faster"
                                .formatted(broker.id(), TopicPlan.BACKOFF_SETTING, backoff, TopicPlan.BACKOFF_MILLIS)));
            }
        }
        return List.of();
    }

    /** Returns null if we may not read it. */
    private @Nullable Config config(ConfigResource.Type type, String name) {
        ConfigResource resource = new ConfigResource(type, name);
        Map<ConfigResource, Config> found = calls.awaitUnless(
                AuthorizationException.class,
                "read the settings of " + name,
                calls.client().describeConfigs(List.of(resource)).all());
        return found == null ? null : found.get(resource);
    }

    private static @Nullable String valueIn(Config config, String name) {
        ConfigEntry entry = config.get(name);
        return entry == null ? null : entry.value();
    }

    String missing(TopicKind kind, Topics names) {
        return "topic %s does not exist at %s; run `sluice topics`%s"
                .formatted(
                        kind.nameIn(names),
                        settings.bootstrapServers(),
                        TopicKind.OF_EPOCH.contains(kind) ? ", or `sluice rebuild` if the log has records" : "");
    }
}
