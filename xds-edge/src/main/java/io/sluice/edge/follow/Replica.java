package io.sluice.edge.follow;

import static java.util.Collections.nCopies;

import io.sluice.edge.follow.RebuildException.Cause;
import io.sluice.edge.store.Checkpoint;
import io.sluice.edge.store.Store;
import io.sluice.edge.stream.Change;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.PartitionState;
import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One store, following one topic. Confined to the follower's thread.
 *
 * <pre>
 * catching up --&gt; serving       every partition has reached a recent high watermark
 * serving     --&gt; catching up   records came for a partition that had fallen far behind
 * either      --&gt; ended         {@link RebuildException}
 * </pre>
 *
 * <p>Losing Kafka changes no state. The last snapshot is still served, and clients see its marks grow old.
 */
final class Replica implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    // The topic's settings and ends decide whether what is read can be trusted. So after a silence this long, nothing
    // is read until Kafka has described it again.
    private static final Duration TOPIC_TRUST = Duration.ofSeconds(15);
    // How much of the topic an edge may have to read again after a crash.
    private static final Duration PERSIST_INTERVAL = Duration.ofMinutes(1);

    private final String topic;
    private final Store store;
    private final Audience audience;
    private final InstantSource clock;
    private final FollowerMetrics metrics;
    private final Freshness freshness;
    private final RecordApplier applier;
    private final TopicReader reader;
    private Checkpoint committed;
    private long observedAtMillis;
    private long persistedAtMillis;
    private boolean serving;

    /** Resumes from the store's checkpoint, or throws {@link RebuildException} if that would not be safe. */
    Replica(
            KafkaSettings kafka,
            Store store,
            Observation first,
            Supplier<@Nullable String> topicId,
            Audience audience,
            InstantSource clock,
            FollowerMetrics metrics) {
        this.topic = kafka.topics().effective();
        this.store = store;
        this.audience = audience;
        this.clock = clock;
        this.metrics = metrics;
        Checkpoint saved = store.checkpoint();
        committed = saved == null ? beginning(first) : saved;
        requireSameTopic(first);
        first.highWatermarks().forEach((partition, end) -> {
            if (end < committed.nextOffsets().get(partition)) {
                throw new RebuildException(Cause.OFFSET_LOST, "partition " + partition + " ends before the store does");
            }
        });
        observedAtMillis = first.askedAtMillis();
        persistedAtMillis = observedAtMillis;
        freshness = new Freshness(committed);
        freshness.observe(first);
        applier = new RecordApplier(store, committed.log(), metrics);
        reader = new TopicReader(kafka, committed.nextOffsets(), () -> confirms(topicId.get()));
    }

    /** Whether {@link #step} would do nothing without a new observation. */
    boolean needsObservation() {
        return clock.millis() - observedAtMillis > TOPIC_TRUST.toMillis();
    }

    /** Takes in an observation if there is one, then whatever records come within {@code wait}. */
    Health step(@Nullable Observation observation, Duration wait) {
        if (observation != null) {
            requireSameTopic(observation);
            observedAtMillis = observation.askedAtMillis();
            freshness.observe(observation);
        }
        if (!needsObservation()) {
            take(reader.poll(wait));
        }
        return new Health(
                serving, freshness.currentAtMillis(), committed.log().oldestMarkMillis(), store.unreadableCount());
    }

    @Override
    public void close() {
        reader.close();
    }

    private void take(ConsumerRecords<byte[], byte[]> records) {
        // Read after the poll, so that a process which was paused inside it still notices.
        long nowMillis = clock.millis();
        if (nowMillis > freshness.safeUntilMillis()) {
            throw new RebuildException(
                    Cause.TOMBSTONES_EXPIRED, "it has not been current for half of the topic's delete.retention.ms");
        }
        records.partitions().forEach(partition -> freshness.received(partition.partition(), nowMillis));
        List<Change> changes = new ArrayList<>(records.count());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            applier.apply(record, changes);
        }
        freshness.advance(reader::position, nowMillis);
        long safeUntilMillis = freshness.safeUntilMillis();
        if (!records.isEmpty() || safeUntilMillis != committed.safeUntilMillis()) {
            committed = new Checkpoint(
                    committed.topicId(),
                    safeUntilMillis,
                    freshness.tombstoneMillis(),
                    reader.nextOffsets(),
                    applier.log());
            store.commit(committed);
            metrics.read(records.count());
        }
        publish(changes, !records.isEmpty());
        if (Math.abs(nowMillis - persistedAtMillis) > PERSIST_INTERVAL.toMillis()) {
            persistedAtMillis = nowMillis;
            store.persist();
        }
    }

    private void publish(List<Change> changes, boolean moved) {
        boolean caughtUp = freshness.isCaughtUp();
        if (caughtUp && (moved || !serving)) {
            audience.advance(store.snapshot(committed.log()), changes);
        }
        if (caughtUp == serving) {
            return;
        }
        serving = caughtUp;
        store.expectReads(serving);
        if (!caughtUp) {
            LOG.warn("Fell behind on {}; refusing streams until caught up", topic);
            audience.suspend("this edge fell behind, and is catching up");
        } else if (store.unreadableCount() > 0) {
            LOG.warn("Caught up on {}, but {} of its keys cannot be read", topic, store.unreadableCount());
        } else {
            LOG.info("Caught up on {}", topic);
        }
    }

    private boolean confirms(@Nullable String topicId) {
        if (topicId != null) {
            requireSameId(topicId);
        }
        return topicId != null;
    }

    private void requireSameId(String topicId) {
        if (!topicId.equals(committed.topicId())) {
            throw new RebuildException(
                    Cause.TOPIC_CHANGED, "the topic's ID is now " + topicId + ", not " + committed.topicId());
        }
    }

    private void requireSameTopic(Observation observation) {
        requireSameId(observation.topicId());
        int expected = committed.log().partitionCount();
        if (observation.partitionCount() != expected) {
            // Marks have confirmed the old count. Reading the topic again would fail too, but without knowing it.
            if (committed.log().oldestMarkMillis() > 0) {
                throw RecordApplier.misplaced(topic, observation.partitionCount(), expected);
            }
            throw new RebuildException(
                    Cause.TOPIC_CHANGED,
                    "the topic now has " + observation.partitionCount() + " partitions, not " + expected);
        }
    }

    private static Checkpoint beginning(Observation topic) {
        return new Checkpoint(
                topic.topicId(),
                Freshness.safeUntil(topic.askedAtMillis(), topic.tombstoneMillis()),
                topic.tombstoneMillis(),
                nCopies(topic.partitionCount(), 0L),
                new LogState(nCopies(topic.partitionCount(), PartitionState.EMPTY)));
    }
}
