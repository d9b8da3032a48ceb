package io.sluice.pep.egress.credential;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import com.google.protobuf.Descriptors;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One unary gRPC method of one server, over mutual TLS. Of a failure only the status code is passed on, because the
 * server's own text may quote a secret. Safe for any thread.
 */
final class RemoteMethod<Q, R> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteMethod.class);
    // Well above a secret's limit, so that a secret that is merely too large is reported as such.
    private static final int MAX_RESPONSE_BYTES = 16 * Secret.MAX_BYTES;
    private static final long REDIAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final MethodDescriptor<Q, R> method;
    private final HostAndPort address;
    private final Duration deadline;
    private final Function<Status.Code, CredentialException> failures;
    private final ManagedChannel channel;
    private final AtomicBoolean outageLogged = new AtomicBoolean();
    private final AtomicLong lastRedial = new AtomicLong(System.nanoTime());

    /** Makes a secret of a response. */
    interface Reader<R> {
        Secret read(R response) throws CredentialException;
    }

    RemoteMethod(
            MethodDescriptor<Q, R> method,
            HostAndPort address,
            MutualTls tls,
            Duration deadline,
            Function<Status.Code, CredentialException> failures) {
        this.method = method;
        this.address = address;
        this.deadline = deadline;
        this.failures = failures;
        this.channel = GrpcTransport.secure(tls)
                .channel(address)
                .maxInboundMessageSize(MAX_RESPONSE_BYTES)
                .directExecutor()
                .build();
    }

    /** Stands in for a generated stub: the module that holds the messages is kept free of gRPC. */
    static <Q extends Message, R extends Message> MethodDescriptor<Q, R> describe(
            Descriptors.ServiceDescriptor service, String name, Q request, R response) {
        return MethodDescriptor.newBuilder(ProtoUtils.marshaller(request), ProtoUtils.marshaller(response))
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(service.getFullName(), name))
                .build();
    }

    CompletableFuture<Secret> call(Q request, Reader<R> reader) {
        Answer answer = new Answer(reader);
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(deadline.toNanos(), NANOSECONDS);
        ClientCalls.asyncUnaryCall(channel.newCall(method, options), request, answer);
        return answer.result;
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private void unreachable(IOException cause) {
        if (outageLogged.compareAndSet(false, true)) {
            LOG.warn(
                    "cannot reach {} for {}: {}",
                    address,
                    method.getBareMethodName(),
                    Throwables.getRootCause(cause).toString());
        }
        // Left to itself gRPC backs off for up to two minutes, and fails every call long after the server is back.
        long now = System.nanoTime();
        long last = lastRedial.get();
        if (now - last >= REDIAL_NANOS && lastRedial.compareAndSet(last, now)) {
            channel.resetConnectBackoff();
        }
    }

    /** gRPC calls it from one thread at a time. */
    private final class Answer implements StreamObserver<R> {
        final CompletableFuture<Secret> result = new CompletableFuture<>();
        private final Reader<R> reader;
        private @Nullable R response;

        Answer(Reader<R> reader) {
            this.reader = reader;
        }

        @Override
        public void onNext(R value) {
            response = value;
        }

        @Override
        public void onError(Throwable failure) {
            Status status = Status.fromThrowable(failure);
            // A cause never crosses the wire, so this one is the connection's own.
            if (status.getCause() instanceof IOException cause) {
                unreachable(cause);
            }
            result.completeExceptionally(failures.apply(status.getCode()));
        }

        @Override
        public void onCompleted() {
            outageLogged.set(false);
            if (response == null) {
                result.completeExceptionally(failures.apply(Status.Code.INTERNAL));
                return;
            }
            try {
                result.complete(reader.read(response));
            } catch (CredentialException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        }
    }
}
