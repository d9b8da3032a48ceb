package io.sluice.pep.client.grpc;

import com.google.common.base.CharMatcher;
import io.envoyproxy.envoy.config.core.v3.Node;
import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.sluice.api.xds.Positions;
import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.stream.EdgeTransport;
import io.sluice.tls.grpc.Reply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@code DeltaAggregatedResources} call. Confined to the loop, to which gRPC's callbacks are handed in order. */
final class GrpcStream implements EdgeTransport.Stream {
    private static final Metadata.Key<String> POSITIONS =
            Metadata.Key.of(Positions.HEADER, Metadata.ASCII_STRING_MARSHALLER);

    /** Lets the next responses be parsed while the loop applies one, yet bounds what waits for it. */
    private static final int RESPONSES_AHEAD = 4;

    /** gRPC buffers without limit for a peer that does not read. This is room for a million ordinary names. */
    private static final long MAX_UNSENT_BYTES = 128 << 20;

    private final Loop loop;
    private final String node;
    private final EdgeTransport.Listener listener;
    private final List<DeltaDiscoveryRequest> early = new ArrayList<>();
    private @Nullable ClientCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> call;
    private long unsentBytes;
    private boolean introduced;
    private boolean ended;

    GrpcStream(Loop loop, String node, EdgeTransport.Listener listener) {
        this.loop = loop;
        this.node = node;
        this.listener = listener;
    }

    void start(Channel channel, EdgeRing.Edge edge, Positions presented) {
        if (ended) {
            return;
        }
        ClientCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> started = channel.newCall(
                AggregatedDiscoveryServiceGrpc.getDeltaAggregatedResourcesMethod(), CallOptions.DEFAULT);
        Metadata headers = new Metadata();
        headers.put(POSITIONS, presented.toString());
        started.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(DeltaDiscoveryResponse response) {
                        loop.execute(() -> {
                            if (!ended) {
                                started.request(1);
                                listener.onResponse(response);
                            }
                        });
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        loop.execute(() -> fail("edge " + edge + ": " + describe(status)));
                    }
                },
                headers);
        started.request(RESPONSES_AHEAD);
        call = started;
        early.forEach(this::send);
        early.clear();
    }

    @Override
    public void send(DeltaDiscoveryRequest request) {
        if (ended) {
            return;
        }
        if (call == null) {
            early.add(request);
            return;
        }
        unsentBytes = (call.isReady() ? 0 : unsentBytes) + request.getSerializedSize();
        if (unsentBytes > MAX_UNSENT_BYTES) {
            loop.execute(() -> fail("the edge has stopped reading"));
        } else if (introduced) {
            call.sendMessage(request);
        } else {
            introduced = true;
            call.sendMessage(
                    request.toBuilder().setNode(Node.newBuilder().setId(node)).build());
        }
    }

    @Override
    public void cancel() {
        if (!ended && call != null) {
            call.cancel("the client has left", null);
        }
        ended = true;
    }

    void fail(String cause) {
        if (!ended) {
            cancel();
            // Part of the cause is the peer's text.
            listener.onClosed(CharMatcher.inRange(' ', '~').negate().collapseFrom(cause, ' '));
        }
    }

    private static String describe(Status status) {
        return status.isOk() ? "it ended the stream" : Reply.describe(status);
    }
}
