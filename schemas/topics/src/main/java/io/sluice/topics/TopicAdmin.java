package io.sluice.topics;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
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
    // Making partitions takes a busy cluster far longer than answering a question does.
    private static final int CREATE_TIMEOUT_MILLIS = 60_000;

    private final KafkaSettings settings;
    private final Topics topics;
    private final AdminCalls calls;
    private final Admin admin;

    public TopicAdmin(KafkaSettings settings) {
        this.settings = settings;
        this.topics = settings.topics();
        this.calls = new AdminCalls(settings);
        this.admin = calls.client();
    }

    /**
     * Creates the topics that are missing, and returns once they can be used. Topics that exist are left as they are.
     * Once the log has records, only a rebuild makes an effective topic or a changelog.
     *
     * @param partitions for a new log; if the log exists, its own count is used instead
     * @param replicationFactor null for three, or for as many brokers as there are if that is fewer
     */
    public void create(int partitions, @Nullable Short replicationFactor) {
        TopicPlan.validate(partitions, replicationFactor);
        TopicDescription log = calls.describe(topics.actorMutations());
        short replication = replicationFactor != null
                ? replicationFactor
                : (short) Math.min(TopicPlan.DEFAULT_REPLICATION, brokers().size());
        List<TopicKind> kinds = new ArrayList<>(List.of(TopicKind.values()));
        // An empty stand-in for a lost topic would pass for the state of the whole log.
        if (log != null && logEnds().stream().anyMatch(end -> end > 0)) {
            kinds.removeAll(TopicKind.OF_EPOCH);
        }
        create(kinds, current(), log == null ? partitions : log.partitions().size(), replication);
    }

    /** Creates an epoch's topics, with the log's partition count and replication factor. */
    public void createEpoch(int epoch) {
        List<TopicPartitionInfo> partitions = log().partitions();
        short replication = (short) partitions.get(0).replicas().size();
        create(TopicKind.OF_EPOCH, topics.inEpoch(epoch), partitions.size(), replication);
    }

    /** Everything that is wrong with the current epoch's topics or the others, or with a readable broker setting. */
    public List<Finding> check() {
        List<Finding> findings = check(List.of(TopicKind.values()), current());
        findings.addAll(checkBroker());
        return findings;
    }

    /** What is wrong with the topics that {@code role} needs in the current epoch. The role's own ACLs are enough. */
    public List<Finding> check(Role role) {
        return check(role.topicKinds(), current());
    }

    public List<Finding> check(Role role, int epoch) {
        return check(role.topicKinds(), topics.inEpoch(epoch));
    }

    /** The epochs in use. Without their topic it answers with the first, and the checks report the topic as missing. */
    public Epochs epochs() {
        if (calls.describe(topics.epochs()) == null) {
            return new Epochs(List.of(Epochs.FIRST));
        }
        try (EpochReader reader = new EpochReader(settings)) {
            return reader.readToEnd();
        }
    }

    public EpochAdmin epochAdmin() {
        return new EpochAdmin(topics, calls);
    }

    public LogDescription describeLog() {
        TopicDescription log = log();
        return new LogDescription(log.topicId().toString(), log.partitions().size());
    }

    /** The first offset that each partition of the log still has, which is zero unless it was trimmed. */
    public List<Long> logStarts() {
        return offsets(log(), OffsetSpec.earliest(), "find the start of the log");
    }

    /** The end of each partition of the log: past everything that was acknowledged before this call. */
    public List<Long> logEnds() {
        return offsets(log(), OffsetSpec.latest(), "find the end of the log");
    }

    public SharedTopic describeShared() {
        TopicDescription topic = existing(TopicKind.POLICY_MUTATIONS);
        return new SharedTopic(topic.topicId(), offsets(topic, OffsetSpec.latest(), "find the end of " + topic.name()));
    }

    @Override
    public void close() {
        calls.close();
    }

    private Topics current() {
        return topics.inEpoch(epochs().current());
    }

    private TopicDescription log() {
        return existing(TopicKind.ACTOR_MUTATIONS);
    }

    private TopicDescription existing(TopicKind kind) {
        TopicDescription topic = calls.describe(kind.nameIn(topics));
        if (topic == null) {
            throw new KafkaUnavailableException(missing(kind, topics));
        }
        return topic;
    }

    private List<Long> offsets(TopicDescription topic, OffsetSpec which, String action) {
        Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
        topic.partitions().forEach(each -> partitions.put(new TopicPartition(topic.name(), each.partition()), which));
        return calls.await(action, admin.listOffsets(partitions).all()).entrySet().stream()
                .sorted(Comparator.comparingInt(found -> found.getKey().partition()))
                .map(found -> found.getValue().offset())
                .toList();
    }

    private void create(List<TopicKind> kinds, Topics names, int logPartitions, short replication) {
        List<NewTopic> missing = new ArrayList<>();
        for (TopicKind kind : kinds) {
            if (calls.describe(kind.nameIn(names)) == null) {
                missing.add(TopicPlan.newTopic(kind, names, logPartitions, replication));
            }
        }
        admin.createTopics(missing, new CreateTopicsOptions().timeoutMs(CREATE_TIMEOUT_MILLIS))
                .values()
                .forEach((name, created) -> calls.awaitUnless(TopicExistsException.class, "create " + name, created));
        awaitLeaders(missing);
    }

    private List<Finding> check(List<TopicKind> kinds, Topics names) {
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

    /** Brokers learn of a topic a moment after the controller has made it. Waits until each partition answers. */
    private void awaitLeaders(List<NewTopic> created) {
        Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
        for (NewTopic topic : created) {
            for (int partition = 0; partition < topic.numPartitions(); partition++) {
                partitions.put(new TopicPartition(topic.name(), partition), OffsetSpec.latest());
            }
        }
        ListOffsetsOptions options = new ListOffsetsOptions().timeoutMs(CREATE_TIMEOUT_MILLIS);
        String action = "reach the new topics";
        // Kafka's client retries for a partition without a leader, but not for a topic that a broker has not heard of.
        Stopwatch waited = Stopwatch.createStarted();
        while (waited.elapsed().toMillis() < CREATE_TIMEOUT_MILLIS) {
            var offsets = admin.listOffsets(partitions, options).all();
            if (calls.awaitUnless(UnknownTopicOrPartitionException.class, action, offsets) != null) {
                return;
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
        calls.await(action, admin.listOffsets(partitions, options).all());
    }

    private Collection<Node> brokers() {
        return calls.await("list the brokers", admin.describeCluster().nodes());
    }

    /** Returns null if we may not read it. */
    private @Nullable Config config(ConfigResource.Type type, String name) {
        ConfigResource resource = new ConfigResource(type, name);
        Map<ConfigResource, Config> found = calls.awaitUnless(
                AuthorizationException.class,
                "read the settings of " + name,
                admin.describeConfigs(List.of(resource)).all());
        return found == null ? null : found.get(resource);
    }

    private static @Nullable String valueIn(Config config, String name) {
        ConfigEntry entry = config.get(name);
        return entry == null ? null : entry.value();
    }

    private String missing(TopicKind kind, Topics names) {
        return "topic %s does not exist at %s; run `sluice topics`%s"
                .formatted(
                        kind.nameIn(names),
                        settings.bootstrapServers(),
                        TopicKind.OF_EPOCH.contains(kind) ? ", or `sluice rebuild` if the log has records" : "");
    }
}
