package io.sluice.edge.follow;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.edge.store.Store;
import io.sluice.edge.store.StoreException;
import io.sluice.topics.EpochWatcher;
import io.sluice.topics.Epochs;
import io.sluice.topics.KafkaSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the epoch that is served and, once a rebuild has published another, that one too, in a store of its own. Its
 * methods may be called from any thread. From {@link #start} to {@link #close}, only the watcher's thread starts and
 * stops followers.
 */
public final class EpochFollowers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EpochFollowers.class);

    private final KafkaSettings kafka;
    private final Path stateDir;
    private final InstantSource clock;
    private final FollowerMetrics metrics;
    private final Succession succession;
    private final EpochWatcher watcher;
    private final NavigableMap<Integer, Follower> followers = new ConcurrentSkipListMap<>();
    private final CompletableFuture<Void> terminated = new CompletableFuture<>();

    /** @param epoch the one to serve first */
    public EpochFollowers(
            KafkaSettings kafka,
            int epoch,
            Path stateDir,
            Audience audience,
            InstantSource clock,
            MeterRegistry registry) {
        this.kafka = kafka;
        this.stateDir = stateDir;
        this.clock = clock;
        succession = new Succession(epoch, audience, clock);
        metrics = new FollowerMetrics(registry, this::health, clock);
        watcher = new EpochWatcher(kafka, "edge-epochs", this::follow, this::end);
        Gauge.builder("sluice.edge.epoch", () -> succession.incumbent().epoch())
                .description("The epoch that is served, which each rebuild raises")
                .register(registry);
    }

    public void start() {
        start(succession.incumbent());
        watcher.start();
    }

    /** Whether a store is being served, was current within the last 30 s, and holds no unreadable record. */
    public boolean isReady() {
        return !terminated.isDone() && health().isReady(clock.millis());
    }

    /** Completes on {@link #close}, or fails with the reason why the topic can no longer be followed. */
    public CompletableFuture<Void> terminated() {
        // Off the failing thread, because a callback that closes the edge would wait for that very thread.
        return terminated.exceptionallyComposeAsync(CompletableFuture::failedFuture);
    }

    /** Reports a failure to serve. A corrupt store is rebuilt, and anything else ends the edge. */
    public void fail(Throwable failure) {
        Follower serving = followers.get(succession.incumbent().epoch());
        if (serving != null && failure instanceof StoreException e && e.isCorrupt()) {
            serving.corrupted(e);
        } else {
            end(failure);
        }
    }

    @Override
    public void close() {
        terminated.complete(null);
        watcher.close();
        followers.descendingMap().values().forEach(Follower::close);
    }

    private void follow(Epochs epochs) {
        if (terminated.isDone()) {
            followers.values().forEach(Follower::stop);
            return;
        }
        if (epochs.current() > followers.lastKey()) {
            LOG.info("Filling a second store from {}", topic(epochs.current()));
            start(succession.appoint(epochs.current()));
        }
        int serving = succession.incumbent().epoch();
        if (epochs.isRetired(serving)) {
            succession.finish(serving);
        }
        for (int epoch : followers.headMap(followers.lastKey()).keySet()) {
            if (epoch != serving) {
                Follower replaced = followers.remove(epoch);
                if (replaced != null) {
                    replaced.close();
                }
                erase(epoch);
                LOG.info("Stopped following {}", topic(epoch));
            }
        }
    }

    private void start(Succession.Seat seat) {
        int epoch = seat.epoch();
        Follower follower = new Follower(
                kafka.inEpoch(epoch), storeDir(epoch), seat, clock, metrics, failure -> failed(epoch, failure));
        followers.put(epoch, follower);
        follower.start();
        // An edge that was down during a rebuild still has the store from before it.
        for (int earlier = Epochs.FIRST; earlier < followers.firstKey(); earlier++) {
            erase(earlier);
        }
    }

    private void failed(int epoch, Throwable failure) {
        if (epoch == followers.lastKey()) {
            end(failure);
        } else {
            LOG.warn("Cannot follow {}, which is being replaced: {}", topic(epoch), failure.getMessage());
            succession.finish(epoch);
        }
    }

    private void end(Throwable failure) {
        terminated.completeExceptionally(failure);
        followers.values().forEach(Follower::stop);
    }

    private Health health() {
        Follower serving = followers.get(succession.incumbent().epoch());
        return serving == null ? Health.STARTING : serving.health();
    }

    private void erase(int epoch) {
        try {
            if (Files.exists(storeDir(epoch))) {
                Store.erase(storeDir(epoch));
            }
        } catch (StoreException e) {
            LOG.warn("An unused store is left behind: {}", e.getMessage());
        }
    }

    private Path storeDir(int epoch) {
        return stateDir.resolve("effective" + kafka.topics().inEpoch(epoch).epochSuffix());
    }

    private String topic(int epoch) {
        return kafka.topics().inEpoch(epoch).effective();
    }
}
