package io.sluice.pep.client.control;

import com.google.common.base.Throwables;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.client.PolicyClient;
import io.sluice.proto.control.GatewayControlGrpc;
import io.sluice.proto.control.HoldRequest;
import io.sluice.proto.control.HoldResponse;
import io.sluice.tls.AllowList;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.HealthService;
import io.sluice.tls.grpc.Peers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code GatewayControl}. A hold suspends a security bound, so there is no plain-text mode. */
public final class ControlServer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(ControlServer.class);
    private static final int MAX_MESSAGE_BYTES = 1024;
    private static final int MAX_CALLS_PER_CONNECTION = 4;

    private final Server server;
    private final HealthService health;
    private final InetSocketAddress address;

    private ControlServer(Server server, HealthService health) {
        this.health = health;
        this.server = server;
        this.address = (InetSocketAddress) server.getListenSockets().getFirst();
    }

    /** Lets {@code operators}, and nobody else, control {@code policies}. Its health is theirs. */
    public static ControlServer start(
            InetSocketAddress listen, MutualTls tls, AllowList operators, PolicyClient policies) {
        return start(listen, tls, operators, policies, policies::isReady);
    }

    /** Likewise, for a gateway whose health is its {@code readiness}. */
    public static ControlServer start(
            InetSocketAddress listen,
            MutualTls tls,
            AllowList operators,
            PolicyClient policies,
            BooleanSupplier readiness) {
        HealthService health = new HealthService(operators);
        try {
            Server server = GrpcTransport.secure(tls)
                    .server(listen)
                    .directExecutor()
                    .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                    .maxConcurrentCallsPerConnection(MAX_CALLS_PER_CONNECTION)
                    .addService(ServerInterceptors.intercept(new Service(policies), Peers.requiring(operators)))
                    .addService(health)
                    .build()
                    .start();
            health.follow(readiness);
            return new ControlServer(server, health);
        } catch (IOException e) {
            String cause = Throwables.getRootCause(e).getMessage();
            throw new UncheckedIOException("the control port cannot listen on " + listen + ": " + cause, e);
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void close() {
        health.close();
        server.shutdownNow();
    }

    private static final class Service extends GatewayControlGrpc.GatewayControlImplBase {
        private final PolicyClient policies;

        Service(PolicyClient policies) {
            this.policies = policies;
        }

        @Override
        public void hold(HoldRequest request, StreamObserver<HoldResponse> caller) {
            Duration length = Duration.ofMillis(request.getMillis());
            CompletableFuture<Void> applied;
            try {
                applied = policies.hold(length);
            } catch (InvalidInputException e) {
                caller.onError(
                        Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asException());
                return;
            }
            if (length.isZero()) {
                log.warn("{} released the hold, so the staleness bound applies again", Peers.current());
            } else {
                log.warn("{} suspended the staleness bound with a hold of {} s", Peers.current(), length.toSeconds());
            }
            var _ = applied.whenComplete((done, failure) -> {
                if (failure != null) {
                    caller.onError(failure);
                } else {
                    caller.onNext(HoldResponse.newBuilder()
                            .setReady(policies.isReady())
                            .build());
                    caller.onCompleted();
                }
            });
        }
    }
}
