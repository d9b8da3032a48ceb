package io.sluice.edge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import io.grpc.Server;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.edge.ads.AdsService;
import io.sluice.edge.csds.ClientStatusService;
import io.sluice.edge.follow.EpochFollowers;
import io.sluice.edge.stream.StreamLimits;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.HealthService;
import io.sluice.topics.Finding;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.Role;
import io.sluice.topics.TopicAdmin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One edge replica: a copy of the effective topic, served on demand over Delta xDS. */
public final class Edge implements AutoCloseable {
    // Past its own limit gRPC resets a stream and gives no reason, so it leaves room for the stream to explain.
    private static final int MAX_MESSAGE_BYTES = 2 * StreamLimits.MAX_REQUEST_BYTES;
    private static final int MAX_STREAMS_PER_CONNECTION = 1000;
    // Positions in 1,024 partitions do not fit in gRPC's default of 8 KiB.
    private static final int MAX_HEADER_BYTES = 32 << 10;
    // gRPC's first window. Left to tune it, gRPC would answer ACKs with pings.
    private static final int WINDOW_BYTES = 1 << 20;
    private static final long DRAIN_MILLIS = 1000;

    private final ServingThread serving;
    private final EpochFollowers follower;
    private final HealthService health;
    private final ClientStatusService clientStatus;
    private final Server server;
    private final InetSocketAddress address;

    private Edge(EdgeConfig config, int epoch, MeterRegistry registry, InstantSource clock) {
        serving = new ServingThread(registry, this::fail);
        follower = new EpochFollowers(config.kafka(), epoch, config.stateDir(), serving, clock, registry);
        clientStatus = new ClientStatusService(serving.hub(), serving, config.statusClients());
        health = new HealthService(
                config.policyClients().or(config.bindingClients()).or(config.statusClients()));
        // First, so that the store opens and Kafka answers while TLS is being set up.
        follower.start();
        try {
            server = listen(config);
        } catch (RuntimeException e) {
            follower.close();
            serving.close();
            throw e;
        }
        address = (InetSocketAddress) server.getListenSockets().getFirst();
        health.follow(this::isReady);
    }

    /**
     * Starts listening and catching up. Streams are refused until the edge has caught up.
     *
     * @throws KafkaUnavailableException if the effective topic is unreachable, missing or wrongly set up
     */
    public static Edge start(EdgeConfig config, MeterRegistry registry) {
        return start(config, registry, InstantSource.system());
    }

    static Edge start(EdgeConfig config, MeterRegistry registry, InstantSource clock) {
        try (TopicAdmin admin = new TopicAdmin(config.kafka())) {
            return new Edge(config, firstUsableEpoch(admin), registry, clock);
        }
    }

    /** During a rebuild's handover the older epoch may be further on, so a new edge starts where the others are. */
    private static int firstUsableEpoch(TopicAdmin admin) {
        String fault = "";
        for (int epoch : admin.epochs().live()) {
            Optional<Finding> fatal = admin.check(Role.EDGE, epoch).stream()
                    .filter(Finding::fatal)
                    .findFirst();
            if (fatal.isEmpty()) {
                return epoch;
            }
            fault = fatal.get().message();
        }
        throw new KafkaUnavailableException(fault);
    }

    /**
     * Whether new clients should come here: the edge has caught up, has seen the end of the topic within the last 30 s,
     * and holds no unreadable record. If only the last two fail, it still serves whoever asks.
     */
    public boolean isReady() {
        return !server.isShutdown() && follower.isReady();
    }

    public InetSocketAddress address() {
        return address;
    }

    /** Completes on {@link #close}, or fails with the reason why this edge has stopped serving for good. */
    public CompletableFuture<Void> terminated() {
        return follower.terminated();
    }

    /**
     * Turns unready, ends the streams over a few seconds with UNAVAILABLE, which sends each client to another edge, and
     * closes the store. A stream gets every change until it is ended.
     */
    @Override
    public void close() {
        health.close();
        server.shutdown();
        serving.drain();
        follower.close();
        try {
            server.awaitTermination(DRAIN_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        server.shutdownNow();
        clientStatus.close();
        serving.close();
    }

    private Server listen(EdgeConfig config) {
        Map<String, AllowList> readers =
                Map.of(ResourceTypes.POLICY, config.policyClients(), ResourceTypes.BINDING, config.bindingClients());
        try {
            return serving.carry(config.transport().server(config.listen()))
                    .directExecutor()
                    .flowControlWindow(WINDOW_BYTES)
                    .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                    .maxInboundMetadataSize(MAX_HEADER_BYTES)
                    .maxConcurrentCallsPerConnection(MAX_STREAMS_PER_CONNECTION)
                    .addService(new AdsService(serving.hub(), serving, readers))
                    .addService(clientStatus)
                    .addService(health)
                    .build()
                    .start();
        } catch (IOException e) {
            String cause = Throwables.getRootCause(e).getMessage();
            throw new UncheckedIOException("the edge cannot listen on " + config.listen() + ": " + cause, e);
        }
    }

    private void fail(Throwable failure) {
        follower.fail(failure);
    }
}
