package io.sluice.pep.ingress.extproc;

import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingRequest;
import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingResponse;
import io.envoyproxy.envoy.service.ext_proc.v3.ProtocolConfiguration;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One stream from Envoy. Guarded by its own lock, since a resume ends on another thread than the transport's.
 *
 * <p>A message is read only when the last has been answered and Envoy is taking the answers. That keeps them in order,
 * and bounds what a stream holds.
 */
final class Exchange extends ServerCall.Listener<ProcessingRequest> {
    private final ServerCall<ProcessingRequest, ProcessingResponse> call;
    private final Attempt attempt;
    private final Runnable onEnd;
    private ProtocolConfiguration protocol = ProtocolConfiguration.getDefaultInstance();
    private @Nullable CompletableFuture<ProcessingResponse> awaited;
    private boolean asked;
    private boolean answered;
    private boolean paused;
    private boolean halfClosed;
    private boolean closed;

    Exchange(ServerCall<ProcessingRequest, ProcessingResponse> call, Attempt attempt, Runnable onEnd) {
        this.call = call;
        this.attempt = attempt;
        this.onEnd = onEnd;
    }

    @Override
    public synchronized void onMessage(ProcessingRequest message) {
        if (message.getObservabilityMode()) {
            close(Status.INVALID_ARGUMENT.withDescription("nothing can be routed in observability_mode"));
            return;
        }
        // Only the first message has it.
        if (message.hasProtocolConfig()) {
            protocol = message.getProtocolConfig();
        }
        switch (message.getRequestCase()) {
            case REQUEST_HEADERS -> route(message);
            case RESPONSE_HEADERS -> send(attempt.judge(message));
            case REQUEST_NOT_SET -> close(Status.INVALID_ARGUMENT.withDescription("the message is of no known phase"));
            default -> send(Replies.unchanged(message, protocol));
        }
    }

    @Override
    public synchronized void onReady() {
        if (paused) {
            readOn();
        }
    }

    @Override
    public synchronized void onHalfClose() {
        halfClosed = true;
        if (awaited == null) {
            close(Status.OK);
        }
    }

    @Override
    public synchronized void onCancel() {
        closed = true;
        attempt.abandon();
        onEnd.run();
    }

    @Override
    public void onComplete() {
        onEnd.run();
    }

    private void route(ProcessingRequest message) {
        if (asked) {
            close(Status.INVALID_ARGUMENT.withDescription("a stream is for one request"));
            return;
        }
        asked = true;
        awaited = attempt.route(message);
        var _ = awaited.thenAccept(this::send);
    }

    private synchronized void send(ProcessingResponse reply) {
        awaited = null;
        if (closed) {
            return;
        }
        if (!answered) {
            answered = true;
            call.sendHeaders(new Metadata());
        }
        call.sendMessage(reply);
        if (halfClosed || reply.hasImmediateResponse()) {
            close(Status.OK);
        } else {
            readOn();
        }
    }

    private void readOn() {
        paused = !call.isReady();
        if (!paused) {
            call.request(1);
        }
    }

    private void close(Status status) {
        if (!closed) {
            closed = true;
            call.close(status, new Metadata());
        }
    }
}
