package io.sluice.pep.egress;

import io.sluice.pep.proxy.http.Reuse;
import java.time.Duration;

/**
 * How long connections to HTTP origins are kept for the same Actor's next request.
 *
 * @param idle at most, with no request
 * @param recent for a request that could not be sent again if the origin were closing the connection
 * @param afterLastTunnel once the Actor has no tunnel left that carries HTTP
 */
public record Pooling(Duration idle, Duration recent, Duration afterLastTunnel) {
    public static final Pooling DEFAULT =
            new Pooling(Duration.ofSeconds(75), Reuse.USUAL_RECENCY, Duration.ofSeconds(10));
}
