package io.sluice.tls.grpc;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.RateLimiter;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One unary method of one server. It stands in for a generated stub, so that messages' modules need no gRPC. */
public final class UnaryMethod<Q, R> {
    private static final double REDIALS_PER_SECOND = 1;

    private final ManagedChannel channel;
    private final MethodDescriptor<Q, R> method;
    private final RateLimiter redials = RateLimiter.create(REDIALS_PER_SECOND);

    /** The caller keeps ownership of {@code channel}. */
    public UnaryMethod(ManagedChannel channel, MethodDescriptor<Q, R> method) {
        this.channel = channel;
        this.method = method;
    }

    public static <Q extends Message, R extends Message> MethodDescriptor<Q, R> describe(
            ServiceDescriptor service, String name, Q request, R response) {
        return MethodDescriptor.newBuilder(ProtoUtils.marshaller(request), ProtoUtils.marshaller(response))
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(service.getFullName(), name))
                .build();
    }

    /** Safe for any thread. Fails with gRPC's status. */
    public CompletableFuture<R> call(Q request, CallOptions options) {
        // Left to itself gRPC backs off for up to two minutes, and fails every call long after the server is back.
        if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE && redials.tryAcquire()) {
            channel.resetConnectBackoff();
        }
        CompletableFuture<R> answer = new CompletableFuture<>();
        Futures.addCallback(
                ClientCalls.futureUnaryCall(channel.newCall(method, options), request),
                new FutureCallback<R>() {
                    @Override
                    public void onSuccess(@Nullable R response) {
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
}
