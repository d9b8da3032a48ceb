package io.sluice.topics;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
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
    private final TopicChecks checks;
    private final Admin admin;

    public TopicAdmin(KafkaSettings settings) {
        this.settings = settings;
        this.topics = settings.topics();
        this.calls = new AdminCalls(settings);
        this.checks = new TopicChecks(settings, calls);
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
                : (short)
                        Math.min(TopicPlan.DEFAULT_REPLICATION, calls.brokers().size());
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
        short replication = (short) partitions.getFirst().replicas().size();
        create(TopicKind.OF_EPOCH, topics.inEpoch(epoch), partitions.size(), replication);
    }

    /** Everything that is wrong with the current epoch's topics or the others, or with a readable broker setting. */
    public List<Finding> check() {
        List<Finding> findings = checks.ofTopics(List.of(TopicKind.values()), current());
        findings.addAll(checks.ofBrokers());
        return findings;
    }

    /** What is wrong with the topics that {@code role} needs in the current epoch. The role's own ACLs are enough. */
    public List<Finding> check(Role role) {
        return checks.ofTopics(role.topicKinds(), current());
    }

    public List<Finding> check(Role role, int epoch) {
        return checks.ofTopics(role.topicKinds(), topics.inEpoch(epoch));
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
            throw new KafkaUnavailableException(checks.missing(kind, topics));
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
}
