package io.sluice.pep.ingress.routing;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.RateLimiter;
import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.ObjectRef;
import io.sluice.proto.substrate.ResumeActorRequest;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.tls.grpc.GrpcTransport;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Calls ate-api. A call has no deadline, because one that passed would cancel the resume. Safe for any thread. */
final class GrpcControlPlane implements ControlPlane {
    private static final MethodDescriptor<ResumeActorRequest, ResumeActorResponse> RESUME = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(ResumeActorRequest.getDefaultInstance()),
                    ProtoUtils.marshaller(ResumeActorResponse.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("substrate.ateapi.v1.Control/ResumeActor")
            .build();

    private static final double REDIALS_PER_SECOND = 1;

    private final ManagedChannel channel;
    private final RateLimiter redials = RateLimiter.create(REDIALS_PER_SECOND);

    GrpcControlPlane(HostAndPort address, GrpcTransport transport) {
        channel = transport.channel(address).directExecutor().build();
    }

    /** Starts the handshake, so that the first request does not wait for it. */
    void connect() {
        channel.getState(true);
    }

    @Override
    public CompletableFuture<ResumeActorResponse> resume(ActorName actor) {
        // After a long outage gRPC's own back-off would outlast any parked request.
        if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE && redials.tryAcquire()) {
            channel.resetConnectBackoff();
        }
        ResumeActorRequest request = ResumeActorRequest.newBuilder()
                .setActor(ObjectRef.newBuilder().setAtespace(actor.atespace()).setName(actor.name()))
                .build();
        CompletableFuture<ResumeActorResponse> answer = new CompletableFuture<>();
        Futures.addCallback(
                ClientCalls.futureUnaryCall(channel.newCall(RESUME, CallOptions.DEFAULT), request),
                new FutureCallback<ResumeActorResponse>() {
                    @Override
                    public void onSuccess(@Nullable ResumeActorResponse response) {
                        answer.complete(response);
                    }

                    @Override
                    public void onFailure(Throwable failure) {
                        answer.completeExceptionally(failure);
                    }
                },
                Runnable::run);
        return answer;
    }

    /** Disconnects once the calls in flight have ended. */
    void close() {
        channel.shutdown();
    }
}
