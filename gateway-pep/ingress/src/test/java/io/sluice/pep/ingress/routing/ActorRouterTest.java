package io.sluice.pep.ingress.routing;

import static io.sluice.pep.ingress.Identities.transport;
import static io.sluice.pep.ingress.routing.Samples.A;
import static io.sluice.pep.ingress.routing.Samples.B;
import static io.sluice.pep.ingress.routing.Samples.binding;
import static io.sluice.pep.ingress.routing.Samples.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.pep.client.ClientConfig;
import io.sluice.proto.substrate.AteApiProto;
import io.sluice.proto.substrate.ResumeActorRequest;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.Peers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The router on its own thread, against one gRPC server with mutual TLS that plays both ate-api and the edge. */
@Timeout(30)
class ActorRouterTest {
    private static final String ROUTER = "spiffe://test/router";

    private record Call(ResumeActorRequest request, Context context, StreamObserver<ResumeActorResponse> reply) {
        void answer(Binding binding) {
            reply.onNext(Samples.resumed(binding));
            reply.onCompleted();
        }
    }

    private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
    private final List<DeltaDiscoveryRequest> edgeRequests = new CopyOnWriteArrayList<>();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private Server server;
    private HostAndPort address;
    private ActorRouter router;

    @BeforeEach
    void serve() throws IOException {
        String control =
                AteApiProto.getDescriptor().findServiceByName("Control").getFullName();
        MethodDescriptor<ResumeActorRequest, ResumeActorResponse> resume = MethodDescriptor.newBuilder(
                        ProtoUtils.marshaller(ResumeActorRequest.getDefaultInstance()),
                        ProtoUtils.marshaller(ResumeActorResponse.getDefaultInstance()))
                .setFullMethodName(control + "/ResumeActor")
                .setType(MethodDescriptor.MethodType.UNARY)
                .build();
        server = transport("spiffe://test/server")
                .server(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0))
                .addService(ServerServiceDefinition.builder(control)
                        .addMethod(
                                resume,
                                ServerCalls.asyncUnaryCall(
                                        (request, reply) -> calls.add(new Call(request, Context.current(), reply))))
                        .build())
                .addService(new MovingEdge())
                .intercept(Peers.requiring(AllowList.of(List.of(ROUTER))))
                .build()
                .start();
        address = HostAndPort.fromParts("127.0.0.1", server.getPort());
    }

    @AfterEach
    void stop() {
        router.close();
        server.shutdownNow();
    }

    @Test
    void aResumedActorIsCachedAndThenMovedByAnEdgeThatIsAskedForNoPolicy() throws Exception {
        router = ActorRouter.start(config(ROUTER), meters);
        assertThat(router.cached(A)).isNull();

        CompletableFuture<Binding> answer = router.resolve(A);
        Call call = calls.take();
        assertThat(call.request().getActor().getAtespace()).isEqualTo(A.atespace());
        assertThat(call.request().getActor().getName()).isEqualTo(A.name());
        call.answer(binding(A, 1));

        assertThat(answer.get()).isEqualTo(binding(A, 1));
        await().until(() -> binding(A, 2).equals(router.cached(A)));
        assertThat(edgeRequests)
                .extracting(DeltaDiscoveryRequest::getTypeUrl)
                .containsOnly(ResourceTypes.PROGRESS, ResourceTypes.BINDING);
        router.evict(binding(A, 2), Eviction.STALE);
        assertThat(router.cached(A)).isNull();
    }

    @Test
    void withTheCacheOffEachRequestMakesACallAndTheEdgeIsLeftAlone() throws Exception {
        router = ActorRouter.start(config(ROUTER).withCache(false), meters);

        for (int i = 0; i < 3; i++) {
            CompletableFuture<Binding> answer = router.resolve(A);
            calls.take().answer(binding(A, 1));
            assertThat(answer.get()).isEqualTo(binding(A, 1));
            assertThat(router.cached(A)).isNull();
        }

        assertThat(meters.get("sluice.ingress.resume.calls").counter().count()).isEqualTo(3);
        assertThat(meters.get("sluice.ingress.cache.entries").gauge().value()).isZero();
        assertThat(edgeRequests).isEmpty();
    }

    @Test
    void aCallHasNoDeadlineAndOutlivesItsCaller() throws Exception {
        router = ActorRouter.start(config(ROUTER), meters);
        CompletableFuture<Binding> leaver = router.resolve(A);
        Call abandoned = calls.take();

        leaver.cancel(true);
        // A cancellation would have crossed the connection ahead of this call.
        CompletableFuture<Binding> missing = router.resolve(B);
        calls.take().reply().onError(Status.NOT_FOUND.asException());
        await().until(missing::isDone);

        assertThat(refusal(missing).httpStatus()).isEqualTo(404);
        assertThat(abandoned.context().getDeadline()).isNull();
        assertThat(abandoned.context().isCancelled()).isFalse();
        abandoned.answer(binding(A, 5));
        await().until(() -> binding(A, 5).equals(router.cached(A)));
    }

    @Test
    void aRouterThatAteApiDoesNotAllowGets403() {
        router = ActorRouter.start(config("spiffe://test/other").withCache(false), meters);

        CompletableFuture<Binding> answer = router.resolve(A);

        await().until(answer::isDone);
        assertThat(refusal(answer).httpStatus()).isEqualTo(403);
    }

    private RoutingConfig config(String spiffeId) {
        GrpcTransport transport = transport(spiffeId);
        return RoutingConfig.of(address, transport).withEdges(ClientConfig.of(List.of(address), transport));
    }

    /** Answers any subscription to a binding with version 2 of {@code A}. */
    private final class MovingEdge extends AggregatedDiscoveryServiceGrpc.AggregatedDiscoveryServiceImplBase {
        @Override
        public StreamObserver<DeltaDiscoveryRequest> deltaAggregatedResources(
                StreamObserver<DeltaDiscoveryResponse> responses) {
            return new StreamObserver<>() {
                @Override
                public void onNext(DeltaDiscoveryRequest request) {
                    edgeRequests.add(request);
                    if (request.getResourceNamesSubscribeCount() > 0) {
                        responses.onNext(
                                request.getTypeUrl().equals(ResourceTypes.PROGRESS)
                                        ? Samples.progress(System.currentTimeMillis())
                                        : Samples.update(A, Samples.sent(binding(A, 2))));
                    }
                }

                @Override
                public void onError(Throwable failure) {}

                @Override
                public void onCompleted() {}
            };
        }
    }
}
