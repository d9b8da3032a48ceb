package io.sluice.pep.ingress.routing;

import com.google.common.net.HostAndPort;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.AteApiProto;
import io.sluice.proto.substrate.ObjectRef;
import io.sluice.proto.substrate.ResumeActorRequest;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.UnaryMethod;
import java.util.concurrent.CompletableFuture;

/** Calls ate-api. A call has no deadline, because one that passed would cancel the resume. Safe for any thread. */
final class GrpcControlPlane implements ControlPlane {
    private static final MethodDescriptor<ResumeActorRequest, ResumeActorResponse> RESUME = UnaryMethod.describe(
            AteApiProto.getDescriptor().findServiceByName("Control"),
            "ResumeActor",
            ResumeActorRequest.getDefaultInstance(),
            ResumeActorResponse.getDefaultInstance());

    private final ManagedChannel channel;
    private final UnaryMethod<ResumeActorRequest, ResumeActorResponse> resume;

    GrpcControlPlane(HostAndPort address, GrpcTransport transport) {
        channel = transport.channel(address).directExecutor().build();
        resume = new UnaryMethod<>(channel, RESUME);
    }

    /** Starts the handshake, so that the first request does not wait for it. */
    void connect() {
        channel.getState(true);
    }

    @Override
    public CompletableFuture<ResumeActorResponse> resume(ActorName actor) {
        ResumeActorRequest request = ResumeActorRequest.newBuilder()
                .setActor(ObjectRef.newBuilder().setAtespace(actor.atespace()).setName(actor.name()))
                .build();
        return resume.call(request, CallOptions.DEFAULT);
    }

    /** Disconnects once the calls in flight have ended. */
    void close() {
        channel.shutdown();
    }
}
