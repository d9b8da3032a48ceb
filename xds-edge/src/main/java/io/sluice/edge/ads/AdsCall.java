package io.sluice.edge.ads;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.sluice.edge.stream.Client;
import io.sluice.edge.stream.CloseReason;
import io.sluice.edge.stream.DeltaStream;
import io.sluice.edge.stream.StreamHub;
import io.sluice.edge.stream.Transport;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call as a stream's transport. gRPC's events hop to the hub's thread, which alone uses the call.
 *
 * <p>Requests are read whether or not responses can be sent, so the two ends cannot block each other.
 */
final class AdsCall extends ServerCall.Listener<DeltaDiscoveryRequest> implements Transport {
    // How many of one client's requests may wait for the hub's thread. The rest wait in HTTP/2 flow control.
    private static final int REQUEST_WINDOW = 4;

    private final ServerCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> call;
    private final Executor hubThread;
    // gRPC says "ready" after almost every message, and only a stream that found no room needs waking.
    private final AtomicBoolean awaitingRoom = new AtomicBoolean();
    private volatile boolean cancelled;
    private @Nullable DeltaStream stream;

    AdsCall(ServerCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> call, Executor hubThread) {
        this.call = call;
        this.hubThread = hubThread;
    }

    void open(StreamHub hub, Client client) {
        stream = hub.open(client, this);
        if (stream != null) {
            call.sendHeaders(new Metadata());
            call.request(REQUEST_WINDOW);
        }
    }

    @Override
    public void onMessage(DeltaDiscoveryRequest request) {
        onHubThread(open -> {
            open.onRequest(request);
            call.request(1);
        });
    }

    @Override
    public void onReady() {
        if (awaitingRoom.getAndSet(false)) {
            onHubThread(DeltaStream::flush);
        }
    }

    @Override
    public void onHalfClose() {
        onHubThread(DeltaStream::onEnd);
    }

    @Override
    public void onCancel() {
        cancelled = true;
        onHubThread(DeltaStream::onEnd);
    }

    @Override
    public boolean isReady() {
        if (call.isReady()) {
            return true;
        }
        // Asked again, in case room came before the flag was set.
        awaitingRoom.set(true);
        return call.isReady();
    }

    @Override
    public void send(DeltaDiscoveryResponse response) {
        call.sendMessage(response);
    }

    @Override
    public void close(CloseReason reason, String message) {
        stream = null;
        if (cancelled) {
            // gRPC may be about to reset the stream for a fault of the client's, and an OK could overtake that.
            return;
        }
        Status status = switch (reason) {
            case UNAVAILABLE -> Status.UNAVAILABLE;
            case FORBIDDEN -> Status.PERMISSION_DENIED;
            case MALFORMED -> Status.INVALID_ARGUMENT;
            case OVER_LIMIT -> Status.RESOURCE_EXHAUSTED;
            case FINISHED -> Status.OK;
        };
        call.close(status.withDescription(message), new Metadata());
    }

    private void onHubThread(Consumer<DeltaStream> action) {
        hubThread.execute(() -> {
            if (stream != null) {
                action.accept(stream);
            }
        });
    }
}
