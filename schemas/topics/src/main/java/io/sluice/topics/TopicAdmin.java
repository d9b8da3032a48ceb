package io.sluice.topics;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Creates and checks a deployment's topics. Calls block, and throw {@link KafkaUnavailableException} when Kafka refuses
 * them or is silent for 5 s, or for the operator's {@code default.api.timeout.ms} or {@code request.timeout.ms}.
 */
public final class TopicAdmin implements AutoCloseable {
    private static final String TIMEOUT_MILLIS = "5000";
    // Making partitions takes a busy cluster far longer than answering a question does.
    private static final int CREATE_TIMEOUT_MILLIS = 60_000;

    private final KafkaSettings settings;
    private final Topics topics;
    private final Admin admin;

    public TopicAdmin(KafkaSettings settings) {
        this.settings = settings;
        this.topics = settings.topics();
        // Kafka refuses a call timeout that is shorter than the request timeout, so the two move together.
        String timeout =
                settings.properties().getOrDefault(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        Map<String, String> defaults = Map.of(
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
                settings.properties().getOrDefault(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, timeout),
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                timeout);
        try {
            admin = Admin.create(settings.clientConfig(defaults, Map.of()));
        } catch (KafkaException e) {
            throw KafkaUnavailableException.of(settings, "open a client", e);
        }
    }

    /**
     * Creates the topics that are missing, and returns once they can be used. Topics that exist are left as they are.
     *
     * @param partitions for a new log; if the log exists, its own count is used instead
     * @param replicationFactor null for three, or for as many brokers as there are if that is fewer
     */
    public void create(int partitions, @Nullable Short replicationFactor) {
        TopicPlan.validate(partitions, replicationFactor);
        TopicDescription log = describe(topics.actorMutations());
        int logPartitions = log == null ? partitions : log.partitions().size();
        short replication = replicationFactor != null
                ? replicationFactor
                : (short) Math.min(TopicPlan.DEFAULT_REPLICATION, brokers().size());
        List<NewTopic> missing = new ArrayList<>();
        for (TopicKind kind : TopicKind.values()) {
            if (describe(kind.nameIn(topics)) == null) {
                missing.add(TopicPlan.newTopic(kind, topics, logPartitions, replication));
            }
        }
        admin.createTopics(missing, new CreateTopicsOptions().timeoutMs(CREATE_TIMEOUT_MILLIS))
                .values()
                .forEach((name, created) -> awaitUnless(TopicExistsException.class, "create " + name, created));
        awaitLeaders(missing);
    }

    /** Everything that is wrong with any of the topics, or with a broker setting that may be read. */
    public List<Finding> check() {
        List<Finding> findings = check(List.of(TopicKind.values()));
        findings.addAll(checkBroker());
        return findings;
    }

    /** What is wrong with the topics that {@code role} uses. The resolver's and the edge's own ACLs are enough. */
    public List<Finding> check(Role role) {
        return check(role.topicKinds());
    }

    public LogDescription describeLog() {
        TopicDescription log = describe(topics.actorMutations());
        if (log == null) {
            throw new KafkaUnavailableException(missing(topics.actorMutations()));
        }
        return new LogDescription(log.topicId().toString(), log.partitions().size());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private List<Finding> check(List<TopicKind> kinds) {
        List<Finding> findings = new ArrayList<>();
        TopicDescription log = null;
        for (TopicKind kind : kinds) {
            TopicDescription topic = describe(kind.nameIn(topics));
            if (topic == null) {
                findings.add(new Finding(true, missing(kind.nameIn(topics))));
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
                        "topic %s has %d partitions but %s has %d; they must be equal"
                                .formatted(
                                        topic.name(),
                                        topic.partitions().size(),
                                        log.name(),
                                        log.partitions().size())));
            }
            findings.addAll(checkSettings(kind, topic));
        }
        return findings;
    }

    private List<Finding> checkSettings(TopicKind kind, TopicDescription topic) {
        Config config = config(ConfigResource.Type.TOPIC, topic.name());
        if (config == null) {
            return List.of(new Finding(true, "topic " + topic.name() + " cannot be checked without DescribeConfigs"));
        }
        List<Finding> findings = new ArrayList<>();
        for (Setting setting :
                kind.settings(topic.partitions().get(0).replicas().size())) {
            String actual = valueIn(config, setting.name());
            if (actual != null && !setting.accepts().test(actual)) {
                findings.add(new Finding(
                        setting.fatal(),
                        "topic %s has %s=%s; it must be %s"
                                .formatted(topic.name(), setting.name(), actual, setting.need())));
            }
        }
        return findings;
    }

    private List<Finding> checkBroker() {
        for (Node broker : brokers()) {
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

    /** Brokers learn of a topic a moment after the controller has made it. Asking for offsets retries until then. */
    private void awaitLeaders(List<NewTopic> created) {
        Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
        for (NewTopic topic : created) {
            for (int partition = 0; partition < topic.numPartitions(); partition++) {
                partitions.put(new TopicPartition(topic.name(), partition), OffsetSpec.latest());
            }
        }
        ListOffsetsOptions options = new ListOffsetsOptions().timeoutMs(CREATE_TIMEOUT_MILLIS);
        await("reach the new topics", admin.listOffsets(partitions, options).all());
    }

    private Collection<Node> brokers() {
        return await("list the brokers", admin.describeCluster().nodes());
    }

    /** Returns null if there is no such topic. */
    private @Nullable TopicDescription describe(String topic) {
        Map<String, TopicDescription> found = awaitUnless(
                UnknownTopicOrPartitionException.class,
                "describe " + topic,
                admin.describeTopics(List.of(topic)).allTopicNames());
        return found == null ? null : found.get(topic);
    }

    /** Returns null if we may not read it. */
    private @Nullable Config config(ConfigResource.Type type, String name) {
        ConfigResource resource = new ConfigResource(type, name);
        Map<ConfigResource, Config> found = awaitUnless(
                AuthorizationException.class,
                "read the settings of " + name,
                admin.describeConfigs(List.of(resource)).all());
        return found == null ? null : found.get(resource);
    }

    private static @Nullable String valueIn(Config config, String name) {
        ConfigEntry entry = config.get(name);
        return entry == null ? null : entry.value();
    }

    private String missing(String topic) {
        return "topic " + topic + " does not exist at " + settings.bootstrapServers() + "; run `sluice topics`";
    }

    private <T> @Nullable T awaitUnless(
            Class<? extends KafkaException> expected, String action, KafkaFuture<T> result) {
        try {
            return await(action, result);
        } catch (KafkaUnavailableException e) {
            if (expected.isInstance(e.getCause())) {
                return null;
            }
            throw e;
        }
    }

    private <T> T await(String action, KafkaFuture<T> result) {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw KafkaUnavailableException.of(settings, action, e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw KafkaUnavailableException.of(settings, action, e);
        }
    }
}
