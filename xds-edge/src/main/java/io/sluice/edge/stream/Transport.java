package io.sluice.edge.stream;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;

/** The sending side of one stream. No method may block, or call back into the stream. */
public interface Transport {
    /** Whether there is room for more. After answering no, the transport owes a call to {@link DeltaStream#flush}. */
    boolean isReady();

    void send(DeltaDiscoveryResponse response);

    /** Ends the stream with a message for the client. Nothing is called afterwards. */
    void close(CloseReason reason, String message);
}
