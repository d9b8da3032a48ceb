package io.sluice.pep.egress.credential;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.UnaryMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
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

    private final UnaryMethod<Q, R> method;
    private final @Nullable String name;
    private final HostAndPort address;
    private final Duration deadline;
    private final Function<Status.Code, CredentialException> failures;
    private final ManagedChannel channel;
    private final AtomicBoolean outageLogged = new AtomicBoolean();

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
        this.name = method.getBareMethodName();
        this.address = address;
        this.deadline = deadline;
        this.failures = failures;
        this.channel = GrpcTransport.secure(tls)
                .channel(address)
                .maxInboundMessageSize(MAX_RESPONSE_BYTES)
                .directExecutor()
                .build();
        this.method = new UnaryMethod<>(channel, method);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The result carries the outcome.
    CompletableFuture<Secret> call(Q request, Reader<R> reader) {
        CompletableFuture<Secret> result = new CompletableFuture<>();
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(deadline.toNanos(), NANOSECONDS);
        method.call(request, options).whenComplete((response, failure) -> {
            try {
                if (failure != null) {
                    throw explain(Status.fromThrowable(failure));
                }
                outageLogged.set(false);
                result.complete(reader.read(response));
            } catch (CredentialException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private CredentialException explain(Status status) {
        // A cause never crosses the wire, so this one is the connection's own.
        if (status.getCause() instanceof IOException cause && outageLogged.compareAndSet(false, true)) {
            LOG.warn(
                    "cannot reach {} for {}: {}",
                    address,
                    name,
                    Throwables.getRootCause(cause).toString());
        }
        return failures.apply(status.getCode());
    }
}
