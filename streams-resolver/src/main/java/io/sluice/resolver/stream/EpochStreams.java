package io.sluice.resolver.stream;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.topics.EpochWatcher;
import io.sluice.topics.Epochs;
import io.sluice.topics.LogDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs this instance's stream of the current epoch. When a rebuild publishes another, the old stream goes on beside the
 * new one until it is retired, so revocations reach edges while the new store is restored and while they move.
 *
 * <p>The streams belong to the watcher's thread from {@link #start} to {@link #close}.
 */
public final class EpochStreams implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EpochStreams.class);

    private final StreamSettings settings;
    private final LogDescription log;
    private final Clock clock;
    private final MeterRegistry registry;
    private final EpochWatcher watcher;
    private final NavigableMap<Integer, ResolverStream> streams = new TreeMap<>();
    private final CompletableFuture<Void> terminated = new CompletableFuture<>();
    private long movedAtMillis;
    private volatile int newest;
    private volatile ResolverStream serving;

    /** Opens a stream for each of {@code epochs}, which rise. */
    public EpochStreams(
            StreamSettings settings, List<Integer> epochs, LogDescription log, Clock clock, MeterRegistry registry) {
        this.settings = settings;
        this.log = log;
        this.clock = clock;
        this.registry = registry;
        watcher = new EpochWatcher(settings.kafka(), "resolver-epochs", this::follow, this::fail);
        movedAtMillis = clock.millis();
        epochs.forEach(this::open);
        serving = streams.firstEntry().getValue();
    }

    public void start() {
        deleteStoresBefore(streams.firstKey());
        streams.values().forEach(ResolverStream::start);
        watcher.start();
    }

    /** The stream that answers reads: the newest one, once that has caught up. */
    public ResolverStream serving() {
        return serving;
    }

    /** Whether the serving stream is processing, and nothing has ended this instance. */
    public boolean isRunning() {
        return !terminated.isDone() && serving.isRunning();
    }

    public int epoch() {
        return newest;
    }

    /** Completes once closed, or fails with what stopped the newest stream. */
    public CompletableFuture<Void> terminated() {
        // Off the failing thread, because a callback that closes the resolver would wait for that very thread.
        return terminated.exceptionallyComposeAsync(CompletableFuture::failedFuture);
    }

    /** Reports that this instance can no longer work. */
    public void fail(Throwable failure) {
        terminated.completeExceptionally(failure);
    }

    @Override
    public void close() {
        watcher.close();
        streams.values().forEach(ResolverStream::close);
        terminated.complete(null);
    }

    private void follow(Epochs epochs) {
        if (epochs.current() > newest) {
            LOG.info("Moving to epoch {}", epochs.current());
            movedAtMillis = clock.millis();
            open(epochs.current()).start();
        }
        ResolverStream latest = streams.lastEntry().getValue();
        if (serving != latest && (serving.terminated().isDone() || hasCaughtUp(latest))) {
            serving = latest;
        }
        while (epochs.isRetired(streams.firstKey())) {
            serving = latest;
            streams.pollFirstEntry().getValue().close();
            deleteStoresBefore(streams.firstKey());
        }
    }

    private ResolverStream open(int epoch) {
        // Both streams make copies while they overlap. Left to the new one, a misplaced revocation would wait for its
        // store to be restored, while the old one went on writing marks.
        ResolverStream stream = new ResolverStream(
                new StreamSettings(
                        settings.kafka().inEpoch(epoch),
                        settings.stateDir(),
                        settings.self(),
                        settings.standbyReplicas()),
                log,
                (partition, offset) -> true,
                registry);
        streams.put(epoch, stream);
        newest = epoch;
        var _ = stream.terminated().whenComplete((closed, failure) -> {
            if (failure != null && epoch == newest) {
                fail(failure);
            } else if (failure != null) {
                LOG.warn("The stream of epoch {}, which is being replaced, has failed", epoch, failure);
            }
        });
        return stream;
    }

    private boolean hasCaughtUp(ResolverStream stream) {
        return stream.isRunning()
                && stream.partitions().stream()
                        .filter(PartitionStatus::isActive)
                        .allMatch(partition -> partition.caughtUpMillis() >= movedAtMillis);
    }

    private void deleteStoresBefore(int kept) {
        for (int epoch = Epochs.FIRST; epoch < kept; epoch++) {
            Path dir = settings.stateDir()
                    .resolve(settings.kafka().topics().inEpoch(epoch).resolverApplication());
            try {
                if (Files.exists(dir)) {
                    // Only the resolver writes in its state directory, so nobody can swap a link in meanwhile.
                    MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
                }
            } catch (IOException e) {
                LOG.warn("Cannot delete {}, which is no longer used: {}", dir, e.toString());
            }
        }
    }
}
