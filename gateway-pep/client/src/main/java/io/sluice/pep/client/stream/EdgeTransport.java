package io.sluice.pep.client.stream;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.xds.Positions;

/** Opens Delta xDS streams. It is called on the loop and calls back on the loop, never from within a call to it. */
public interface EdgeTransport {
    /** The sending end of one stream. */
    interface Stream {
        /** Queues {@code request}, also while the stream is still connecting. */
        void send(DeltaDiscoveryRequest request);

        /** Ends the stream. Its listener hears nothing more. */
        void cancel();
    }

    /** The receiving end of one stream. */
    interface Listener {
        void onResponse(DeltaDiscoveryResponse response);

        /** The stream has ended, or never began; {@code cause} is one line that names the edge. */
        void onClosed(String cause);
    }

    /** Opens a stream to the current edge, which is to hold back whatever is older than {@code presented}. */
    Stream open(Positions presented, Listener listener);

    /** Drops the connection to the current edge. The next stream goes to another, if there is one. */
    void leaveEdge();
}
