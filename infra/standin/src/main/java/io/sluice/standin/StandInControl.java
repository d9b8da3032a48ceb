package io.sluice.standin;

import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.ActorState;
import io.sluice.proto.substrate.ResumeActorRequest;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.Peers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Serves ate-api's {@code Control/ResumeActor}, with the answers that its owner supplies. */
public final class StandInControl implements AutoCloseable {
    private static final int SHUTDOWN_LIMIT_SECONDS = 5;

    static final MethodDescriptor<ResumeActorRequest, ResumeActorResponse> RESUME_ACTOR = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(ResumeActorRequest.getDefaultInstance()),
                    ProtoUtils.marshaller(ResumeActorResponse.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("substrate.ateapi.v1.Control/ResumeActor")
            .build();

    /** Decides what each call answers. */
    public interface Actors {
        /** Called on any thread, and may block. Fails with the {@link StatusRuntimeException} to answer with. */
        CompletableFuture<ResumeActorResponse> resume(ActorName actor);
    }

    private final LongAdder calls = new LongAdder();
    private final Actors actors;
    private final Server server;

    private StandInControl(InetSocketAddress listen, GrpcTransport transport, AllowList clients, Actors actors) {
        this.actors = actors;
        ServerServiceDefinition service = ServerServiceDefinition.builder("substrate.ateapi.v1.Control")
                .addMethod(RESUME_ACTOR, ServerCalls.asyncUnaryCall(this::resume))
                .build();
        this.server = transport
                .server(listen)
                .addService(ServerInterceptors.intercept(service, Peers.requiring(clients)))
                .build();
    }

    public static StandInControl start(
            InetSocketAddress listen, GrpcTransport transport, AllowList clients, Actors actors) {
        StandInControl control = new StandInControl(listen, transport, clients, actors);
        try {
            control.server.start();
        } catch (IOException e) {
            throw new UncheckedIOException("the stand-in for ate-api cannot listen on " + listen, e);
        }
        return control;
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) server.getListenSockets().getFirst();
    }

    /** The answer for an Actor that runs on this worker. */
    public static ResumeActorResponse.Builder running(
            ActorIdentity actor, long version, String workerAddress, String workerSpiffeId) {
        ResumeActorResponse.Builder response = ResumeActorResponse.newBuilder();
        response.getActorBuilder()
                .getMetadataBuilder()
                .setAtespace(actor.name().atespace())
                .setName(actor.name().name())
                .setUid(actor.uid().value())
                .setVersion(version);
        response.getActorBuilder()
                .getStatusBuilder()
                .setState(ActorState.ACTOR_STATE_RUNNING)
                .getWorkerAssignmentBuilder()
                .addWorkerPodIps(workerAddress)
                .setWorkerSpiffeId(workerSpiffeId);
        return response;
    }

    /** How many calls allowed clients have made, answered or not. */
    public long calls() {
        return calls.sum();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Either outcome goes to the caller.
    private void resume(ResumeActorRequest request, StreamObserver<ResumeActorResponse> caller) {
        calls.increment();
        CompletableFuture<ResumeActorResponse> answer;
        try {
            answer = actors.resume(new ActorName(
                    request.getActor().getAtespace(), request.getActor().getName()));
        } catch (InvalidInputException e) {
            answer = CompletableFuture.failedFuture(
                    Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asRuntimeException());
        } catch (StatusRuntimeException e) {
            answer = CompletableFuture.failedFuture(e);
        }
        answer.whenComplete((response, failure) -> {
            if (failure == null) {
                caller.onNext(response);
                caller.onCompleted();
            } else {
                caller.onError(Status.fromThrowable(failure).asRuntimeException());
            }
        });
    }

    @Override
    public void close() {
        try {
            server.shutdownNow().awaitTermination(SHUTDOWN_LIMIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
