package io.sluice.resolver;

import com.google.common.net.HostAndPort;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.events.MutationSchemas;
import io.sluice.resolver.directory.DirectoryService;
import io.sluice.resolver.status.StatusService;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.stream.EpochStreams;
import io.sluice.resolver.stream.Heartbeats;
import io.sluice.resolver.stream.LogReaders;
import io.sluice.resolver.stream.StreamSettings;
import io.sluice.tls.grpc.HealthService;
import io.sluice.tls.grpc.Peers;
import io.sluice.topics.Epochs;
import io.sluice.topics.Finding;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.LogDescription;
import io.sluice.topics.Role;
import io.sluice.topics.TopicAdmin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One resolver instance. Instances with the same topic prefix share the log's partitions between them. */
public final class Resolver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Resolver.class);
    private static final Clock CLOCK = Clock.systemUTC();
    // Many missed heartbeats, and still far short of the point at which gateways give up.
    private static final Duration MAX_READY_LAG = Duration.ofSeconds(10);
    private static final Duration UNBIND_TIMEOUT = Duration.ofSeconds(5);

    private final long startedMillis = CLOCK.millis();
    // What has been started, latest first. Guarded by this.
    private final Deque<Runnable> stops = new ArrayDeque<>();
    private final InetSocketAddress address;
    private final EpochStreams streams;

    private Resolver(ResolverConfig config, List<Integer> epochs, LogDescription log, MeterRegistry registry) {
        try {
            DirectoryService directory = new DirectoryService();
            StatusService status = new StatusService(config.kafka(), config.transport(), CLOCK);
            HealthService health = new HealthService(config.clients());
            address = listen(config, directory, status, health);
            streams = new EpochStreams(
                    new StreamSettings(
                            config.kafka(), config.stateDir(), advertised(config, address), config.standbyReplicas()),
                    epochs,
                    log,
                    CLOCK,
                    registry);
            stops.push(streams::close);
            LogReaders readers = new LogReaders(config.kafka());
            stops.push(readers::close);
            stops.push(directory::close);
            stops.push(status::close);
            streams.start();
            directory.serve(streams::serving, readers, config.transport());
            Heartbeats heartbeats = Heartbeats.start(config.kafka(), log, streams::fail, CLOCK, registry);
            stops.push(heartbeats::close);
            status.serve(streams::serving, heartbeats::problem);
            health.follow(this::isReady);
            stops.push(health::close);
        } catch (RuntimeException e) {
            stopAll();
            throw e;
        }
    }

    /**
     * Starts resolving, and returns without waiting to be ready. Throws {@link KafkaUnavailableException} if Kafka cannot
     * be reached, or a topic is missing or set up in a way that could lose a revocation.
     */
    public static Resolver start(ResolverConfig config, MeterRegistry registry) {
        Resolver resolver;
        try (TopicAdmin admin = new TopicAdmin(config.kafka())) {
            Epochs epochs = admin.epochs();
            checkTopics(admin, epochs.current());
            // A wrong registry should fail the start, not stall the first task.
            MutationSchemas.requireRegistered(
                    config.kafka().properties(), config.kafka().topics().actorMutations());
            // Edges may still serve an earlier epoch, unless its loss is what the rebuild was for.
            List<Integer> usable = epochs.live().stream()
                    .filter(epoch -> epoch == epochs.current()
                            || admin.check(Role.RESOLVER, epoch).stream().noneMatch(Finding::fatal))
                    .toList();
            resolver = new Resolver(config, usable, admin.describeLog(), registry);
        }
        Gauge.builder("sluice.resolver.epoch", resolver, r -> r.streams.epoch())
                .description("The newest epoch that this instance resolves, which each rebuild raises")
                .register(registry);
        Gauge.builder("sluice.resolver.partitions", resolver, r ->
                        (double) r.active().count())
                .description("Partitions of the log that this instance resolves")
                .register(registry);
        Gauge.builder("sluice.resolver.lag", resolver, r -> r.lagMillis() / 1000.0)
                .description("Age of the latest committed heartbeat in this instance's slowest partition")
                .baseUnit("seconds")
                .register(registry);
        return resolver;
    }

    /** Whether each of this instance's partitions has caught up with the log since the start, and is keeping up. */
    public boolean isReady() {
        long recent = Math.max(startedMillis, CLOCK.millis() - MAX_READY_LAG.toMillis());
        return streams.isRunning() && active().allMatch(partition -> partition.caughtUpMillis() >= recent);
    }

    /** Where the read API listens. */
    public InetSocketAddress address() {
        return address;
    }

    /** Completes once closed, or fails with the cause when this instance can no longer work. */
    public CompletableFuture<Void> terminated() {
        return streams.terminated();
    }

    /** Commits, hands this instance's partitions to the others, and stops. */
    @Override
    public void close() {
        stopAll();
    }

    private synchronized void stopAll() {
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }

    private Stream<PartitionStatus> active() {
        return streams.serving().partitions().stream().filter(PartitionStatus::isActive);
    }

    private long lagMillis() {
        long now = CLOCK.millis();
        return active().mapToLong(partition -> now - Math.max(startedMillis, partition.caughtUpMillis()))
                .max()
                .orElse(0);
    }

    private static void checkTopics(TopicAdmin admin, int epoch) {
        for (Finding finding : admin.check(Role.RESOLVER, epoch)) {
            if (finding.fatal()) {
                throw new KafkaUnavailableException(finding.message());
            }
            LOG.warn("{}", finding.message());
        }
    }

    private InetSocketAddress listen(
            ResolverConfig config, DirectoryService directory, StatusService status, HealthService health) {
        Server server = config.transport()
                .server(config.listen())
                .addService(ServerInterceptors.intercept(directory, Peers.requiring(config.clients())))
                .addService(ServerInterceptors.intercept(status, Peers.requiring(config.clients())))
                .addService(health)
                // The services only hand calls to their own workers.
                .directExecutor()
                .build();
        stops.push(() -> unbind(server));
        try {
            return (InetSocketAddress) server.start().getListenSockets().getFirst();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen on " + config.listen(), e);
        }
    }

    private static void unbind(Server server) {
        try {
            server.shutdownNow().awaitTermination(UNBIND_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static HostAndPort advertised(ResolverConfig config, InetSocketAddress bound) {
        HostAndPort advertised = config.advertised();
        if (advertised != null) {
            return advertised.withDefaultPort(bound.getPort());
        }
        return HostAndPort.fromParts(
                bound.getAddress().isAnyLocalAddress()
                        ? localHostName()
                        : config.listen().getHostString(),
                bound.getPort());
    }

    private static String localHostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            throw new UncheckedIOException("this host's name does not resolve, so give an address to advertise", e);
        }
    }
}
