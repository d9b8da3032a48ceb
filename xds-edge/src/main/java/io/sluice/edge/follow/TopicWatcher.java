package io.sluice.edge.follow;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Kafka once a second what a consumer cannot tell: the topic's ID, its settings and its true end. It does so on a
 * thread of its own, so that no update waits for the answers.
 */
final class TopicWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicWatcher.class);
    private static final long INTERVAL_MILLIS = 1000;
    private static final int TIMEOUT_MILLIS = 5000;
    // Records wait for this answer, so a silent broker is soon given up for another.
    private static final int ID_TIMEOUT_MILLIS = 1000;

    private final KafkaSettings settings;
    private final String topic;
    private final InstantSource clock;
    private final Consumer<Throwable> onFatal;
    private final Admin admin;
    private final BlockingQueue<Observation> latest = new ArrayBlockingQueue<>(1);
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "edge-topic-watcher"));
    // Confined to that thread.
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
    TopicWatcher(KafkaSettings settings, InstantSource clock, Consumer<Throwable> onFatal) {
        this.settings = settings;
        this.topic = settings.topics().effective();
        this.clock = clock;
        this.onFatal = onFatal;
        this.admin = Admin.create(settings.adminConfig(
                Map.of(),
                Map.of(
                        AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS,
                        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS)));
        thread.scheduleWithFixedDelay(this::refresh, INTERVAL_MILLIS, INTERVAL_MILLIS, MILLISECONDS);
    }

    /** Forgets what has been observed, and observes again now. */
    void restart() throws InterruptedException {
        try {
            thread.submit(latest::clear).get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
        thread.execute(this::refresh);
    }

    /** The latest observation that has not been taken yet, or null if none comes within {@code wait}. */
    @Nullable
    Observation take(Duration wait) throws InterruptedException {
        return latest.poll(wait.toMillis(), MILLISECONDS);
    }

    /** Asks for the topic's ID on the caller's thread. Returns null if Kafka does not give it promptly. */
    @Nullable
    String topicId() {
        DescribeTopicsOptions promptly = new DescribeTopicsOptions().timeoutMs(ID_TIMEOUT_MILLIS);
        try {
            Map<String, TopicDescription> found = Uninterruptibles.getUninterruptibly(
                    admin.describeTopics(List.of(topic), promptly).allTopicNames());
            return requireNonNull(requireNonNull(found).get(topic)).topicId().toString();
        } catch (ExecutionException e) {
            // The next observation reports the cause.
            return null;
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
        admin.close(Duration.ZERO);
    }

    private void refresh() {
        try {
            Observation observation = observe();
            latest.clear();
            latest.add(observation);
            if (failing) {
                LOG.info("Kafka answers about {} again", topic);
            }
            failing = false;
        } catch (ExecutionException e) {
            KafkaUnavailableException failure = KafkaUnavailableException.of(settings, "describe " + topic, e);
            if (!(e.getCause() instanceof RetriableException)) {
                onFatal.accept(failure);
            } else if (!failing && !thread.isShutdown()) {
                LOG.warn("{}; retrying", failure.getMessage());
            }
            failing = true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            onFatal.accept(e);
        }
    }

    private Observation observe() throws ExecutionException, InterruptedException {
        long askedAtMillis = clock.millis();
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        KafkaFuture<Map<ConfigResource, Config>> configs =
                admin.describeConfigs(List.of(resource)).all();
        TopicDescription description = requireNonNull(
                admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic));
        Config config = requireNonNull(configs.get().get(resource));
        int partitionCount = description.partitions().size();
        return new Observation(
                askedAtMillis,
                description.topicId().toString(),
                partitionCount,
                Long.parseLong(
                        config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value()),
                highWatermarks(partitionCount));
    }

    private Map<Integer, Long> highWatermarks(int partitionCount) throws InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        for (int partition = 0; partition < partitionCount; partition++) {
            ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
        }
        ListOffsetsResult answers = admin.listOffsets(ends, new ListOffsetsOptions(IsolationLevel.READ_UNCOMMITTED));
        Map<Integer, Long> found = new HashMap<>();
        for (TopicPartition partition : ends.keySet()) {
            try {
                found.put(
                        partition.partition(),
                        answers.partitionResult(partition).get().offset());
            } catch (ExecutionException e) {
                // One partition without a leader must not stop the others.
                LOG.debug("Cannot find the end of {}", partition, e);
            }
        }
        return found;
    }
}
