package io.sluice.pep.ingress.extproc;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingRequest;
import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingResponse;
import io.grpc.ManagedChannel;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.pep.ingress.routing.ActorRouter;
import io.sluice.pep.ingress.routing.RoutingConfig;
import io.sluice.pep.testing.Meters;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.standin.StandInControl;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** An ext_proc server on the real router, between a gRPC client and the stand-in for ate-api. */
final class Rig implements AutoCloseable {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0);
    static final String WORKER_ID = "spiffe://test/worker";

    final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    final StandInControl control;
    final ActorRouter router;
    final ExtProcServer server;
    final ManagedChannel channel;
    volatile StandInControl.Actors actors = actor -> runningOn("127.0.1.1", 1);

    Rig() {
        this(routing -> routing, config -> config);
    }

    Rig(UnaryOperator<RoutingConfig> routing, UnaryOperator<ExtProcConfig> config) {
        GrpcTransport plain = GrpcTransport.insecure();
        control = StandInControl.start(ANY_PORT, plain, AllowList.ANYONE, actor -> actors.resume(actor));
        router = ActorRouter.start(routing.apply(RoutingConfig.of(at(control.address()), plain)), meters);
        server = ExtProcServer.start(config.apply(ExtProcConfig.of(ANY_PORT, plain, AllowList.ANYONE)), router, meters);
        channel = plain.channel(at(server.address())).build();
    }

    static HostAndPort at(InetSocketAddress address) {
        return HostAndPort.fromParts("127.0.0.1", address.getPort());
    }

    static CompletableFuture<ResumeActorResponse> runningOn(String worker, int version) {
        ActorIdentity actor = new ActorIdentity(ActorName.parse("any/actor"), new Uid("uid"));
        return CompletableFuture.completedFuture(
                StandInControl.running(actor, version, worker, WORKER_ID).build());
    }

    EnvoyStream open() {
        return new EnvoyStream(channel, false);
    }

    EnvoyStream openRetry() {
        return new EnvoyStream(channel, true);
    }

    /** The answer to one message, on a stream of its own. */
    ProcessingResponse ask(ProcessingRequest.Builder message) {
        try (EnvoyStream stream = open()) {
            return stream.ask(message);
        }
    }

    double count(String name, String... tags) {
        return Meters.read(meters, "sluice.ingress." + name, tags);
    }

    @Override
    public void close() {
        channel.shutdownNow();
        server.close();
        router.close();
        control.close();
    }
}
