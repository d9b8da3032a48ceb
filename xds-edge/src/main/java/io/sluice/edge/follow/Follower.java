package io.sluice.edge.follow;

import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.edge.store.Store;
import io.sluice.edge.store.StoreException;
import io.sluice.topics.KafkaSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that keeps a store up to date with one effective topic, and makes it again whenever it cannot be trusted.
 * Its methods may be called from any thread.
 */
final class Follower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    // Records end a wait at once. This bounds only how late an observation or a close is noticed.
    private static final Duration WAIT = Duration.ofMillis(100);

    private final KafkaSettings kafka;
    private final Path dir;
    private final Audience audience;
    private final InstantSource clock;
    private final FollowerMetrics metrics;
    private final Thread thread = new Thread(this::run, "edge-follower");
    private final Consumer<Throwable> onFailure;
    private final AtomicReference<@Nullable StoreException> corruption = new AtomicReference<>();
    private volatile Health health = Health.STARTING;
    private volatile boolean stopped;

    /** @param onFailure hears why the topic can no longer be followed */
    Follower(
            KafkaSettings kafka,
            Path dir,
            Audience audience,
            InstantSource clock,
            FollowerMetrics metrics,
            Consumer<Throwable> onFailure) {
        this.kafka = kafka;
        this.dir = dir;
        this.audience = audience;
        this.clock = clock;
        this.metrics = metrics;
        this.onFailure = onFailure;
    }

    void start() {
        thread.start();
    }

    Health health() {
        return health;
    }

    /** Has the store made again, because another thread found it corrupt. */
    void corrupted(StoreException found) {
        corruption.set(found);
    }

    /** Stops soon, without waiting. */
    void stop() {
        stopped = true;
    }

    @Override
    public void close() {
        stop();
        Uninterruptibles.joinUninterruptibly(thread);
    }

    private void fail(Throwable failure) {
        if (!stopped) {
            stop();
            onFailure.accept(failure);
        }
    }

    private void run() {
        try (TopicWatcher watcher = new TopicWatcher(kafka, clock, this::fail)) {
            watcher.restart();
            while (!stopped) {
                try {
                    follow(watcher);
                } catch (RebuildException e) {
                    erase(e, watcher);
                }
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            fail(e);
        }
    }

    private void follow(TopicWatcher watcher) throws InterruptedException {
        try (Store store = Store.open(dir)) {
            Observation first = null;
            while (first == null) {
                if (stopped) {
                    return;
                }
                first = watcher.take(WAIT);
            }
            try (Replica replica = new Replica(kafka, store, first, watcher::topicId, audience, clock, metrics)) {
                while (!stopped) {
                    StoreException found = corruption.get();
                    if (found != null) {
                        throw found;
                    }
                    health = replica.step(watcher.take(replica.needsObservation() ? WAIT : Duration.ZERO), WAIT);
                }
            } finally {
                health = Health.STARTING;
                audience.suspend("this edge is stopping, or rebuilding its store");
                corruption.set(null);
            }
        } catch (StoreException e) {
            throw e.isCorrupt()
                    ? new RebuildException(RebuildException.Cause.CORRUPT_STORE, String.valueOf(e.getMessage()))
                    : e;
        }
    }

    private void erase(RebuildException reason, TopicWatcher watcher) throws InterruptedException {
        Store.erase(dir);
        // A store that cannot be opened even when empty has a fault that rebuilding would never mend.
        Store.open(dir).close();
        LOG.warn("Rebuilding the store from {}: {}", kafka.topics().effective(), reason.getMessage());
        metrics.rebuild(reason.kind());
        // The end of the topic as it was before is no measure of having caught up.
        watcher.restart();
    }
}
