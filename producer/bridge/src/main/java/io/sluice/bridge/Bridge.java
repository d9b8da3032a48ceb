package io.sluice.bridge;

import com.google.common.base.Joiner;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.StatusRuntimeException;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.bridge.BridgeMetrics.Phase;
import io.sluice.bridge.postgres.Control;
import io.sluice.bridge.postgres.Database;
import io.sluice.bridge.postgres.Preflight;
import io.sluice.bridge.postgres.Tables;
import io.sluice.events.MutationSchemas;
import io.sluice.topics.TopicAdmin;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One bridge instance. It keeps no state of its own, and outlasts outages of everything that it talks to.
 *
 * <p>The static methods throw {@link SetupException} for what an operator has to mend, and {@link
 * DatabaseUnavailableException} or Kafka's, the registry's or gRPC's like for what cannot be reached.
 */
public final class Bridge implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Bridge.class);
    // Many missed heartbeats, and still far short of the point at which gateways give up.
    private static final Duration MAX_READY_LAG = Duration.ofSeconds(10);
    private static final long MIN_RETRY_MILLIS = 100;
    private static final long MAX_RETRY_MILLIS = 2000;
    private static final Duration COMMIT_GRACE = Duration.ofSeconds(1);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    private final BridgeConfig config;
    private final BridgeMetrics metrics;
    private final AtomicBoolean resnapshot;
    private final CompletableFuture<Void> terminated = new CompletableFuture<>();
    private final Thread thread = new Thread(this::run, "bridge");
    private volatile boolean closed;
    private volatile @Nullable Attempt current;

    private Bridge(BridgeConfig config, MeterRegistry registry) {
        this.config = config;
        metrics = new BridgeMetrics(registry);
        resnapshot = new AtomicBoolean(config.resnapshot());
    }

    /** Checks the database, the log and the registry, and returns without waiting to be ready. */
    public static Bridge start(BridgeConfig config, MeterRegistry registry) {
        try (Database database = new Database(config.database())) {
            List<String> problems = Preflight.forReplicating(database);
            Preflight.warnings(database).forEach(warning -> LOG.warn("{}", warning));
            SetupException.throwIfAny(problems);
        } catch (SQLException e) {
            throw new DatabaseUnavailableException(config.database(), e);
        }
        try (TopicAdmin admin = new TopicAdmin(config.kafka())) {
            admin.describeLog();
        }
        MutationSchemas.requireRegistered(
                config.kafka().properties(), config.kafka().topics().actorMutations());
        Bridge bridge = new Bridge(config, registry);
        bridge.thread.setDaemon(true);
        bridge.thread.start();
        return bridge;
    }

    /**
     * Reports each lasting difference between the database and what is served, and returns how many there were. It
     * changes nothing, and may run beside an active bridge.
     */
    public static long verify(BridgeConfig config, Consumer<Difference> report) {
        try (Database database = new Database(config.database());
                Directory directory = new Directory(config);
                TopicAdmin admin = new TopicAdmin(config.kafka())) {
            SetupException.throwIfAny(Preflight.forReading(database));
            return new Verification(
                            config.source(), Control.open(database), Tables.current(database), directory, admin, report)
                    .run();
        } catch (SQLException e) {
            throw new DatabaseUnavailableException(config.database(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the comparison was interrupted");
        }
    }

    /** Withdraws the source's declaration and drops its slot, unless a bridge is active. Its Actors stay as they are. */
    public static void retire(BridgeConfig config) {
        try (Database database = new Database(config.database())) {
            Control control = Control.open(database);
            if (!control.awaitLock(config.id())) {
                throw new SetupException(
                        "a bridge of source " + config.source() + " is active; stop every instance, then retire it");
            }
            try (LogWriter log = new LogWriter(config)) {
                log.declare(false, Checkpoint.NONE);
            }
            control.dropSlot();
        } catch (SQLException e) {
            throw new DatabaseUnavailableException(config.database(), e);
        }
    }

    /** Whether this instance is standing by, or else has finished any snapshot and is keeping up. */
    public boolean isReady() {
        Phase phase = metrics.phase;
        return phase == Phase.STANDBY
                || (phase == Phase.STREAMING
                        && System.currentTimeMillis() - metrics.vouchedMillis < MAX_READY_LAG.toMillis());
    }

    /** Whether this is the instance that publishes. */
    public boolean isActive() {
        return metrics.isActive();
    }

    /** Completes once closed, or fails with the cause when this instance can no longer work. */
    public CompletableFuture<Void> terminated() {
        return terminated;
    }

    /** Finishes any write in progress and stops, which hands over to a standby. The source stays declared. */
    @Override
    public void close() {
        closed = true;
        Attempt attempt = current;
        if (attempt != null) {
            attempt.close();
        }
        // A Kafka transaction that was left open would hide other producers' revocations until it timed out.
        Uninterruptibles.joinUninterruptibly(thread, COMMIT_GRACE);
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, CLOSE_TIMEOUT);
    }

    private void run() {
        try {
            keepTrying();
        } catch (Attempt.WrongDatabase e) {
            terminated.completeExceptionally(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (Error e) {
            terminated.completeExceptionally(e);
        } finally {
            terminated.complete(null);
        }
    }

    private void keepTrying() throws InterruptedException {
        long retryMillis = MIN_RETRY_MILLIS;
        String lastComplaint = "";
        while (!closed) {
            long vouched = metrics.vouchedMillis;
            Exception failure = attempt();
            if (closed) {
                return;
            }
            if (metrics.vouchedMillis != vouched) {
                retryMillis = MIN_RETRY_MILLIS;
                lastComplaint = "";
            }
            metrics.failures.increment();
            String complaint = describe(failure);
            if (!complaint.equals(lastComplaint)) {
                LOG.warn("Not publishing, and will keep trying: {}", complaint);
            }
            LOG.debug("An attempt failed", failure);
            lastComplaint = complaint;
            Thread.sleep(retryMillis);
            retryMillis = Math.min(2 * retryMillis, MAX_RETRY_MILLIS);
        }
    }

    private Exception attempt() throws InterruptedException {
        try (Attempt attempt = new Attempt(config, metrics, resnapshot)) {
            current = attempt;
            if (!closed) {
                attempt.run();
            }
            return new CancellationException("the bridge is closed");
        } catch (Attempt.WrongDatabase e) {
            throw e;
        } catch (SQLException e) {
            return new DatabaseUnavailableException(config.database(), e);
        } catch (RuntimeException e) {
            return e;
        } finally {
            metrics.phase = Phase.CONNECTING;
        }
    }

    private String describe(Exception failure) {
        if (failure instanceof StatusRuntimeException) {
            return "cannot read from the resolver at " + Joiner.on(" or ").join(config.resolvers()) + ": "
                    + failure.getMessage();
        }
        return failure.getMessage() == null ? failure.toString() : failure.getMessage();
    }
}
