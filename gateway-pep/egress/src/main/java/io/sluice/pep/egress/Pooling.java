package io.sluice.pep.egress;

import java.time.Duration;

/**
 * How long connections to HTTP origins are kept for the same Actor's next request.
 *
 * @param idle at most, with no request
 * @param recent for a request that could not be sent again if the origin were closing the connection
 * @param afterLastTunnel once the Actor has no tunnel left that carries HTTP
 */
public record Pooling(Duration idle, Duration recent, Duration afterLastTunnel) {
    /** {@code recent} is under the shortest keep-alive in common use, Gunicorn's 2 s. */
    public static final Pooling DEFAULT =
            new Pooling(Duration.ofSeconds(75), Duration.ofMillis(1500), Duration.ofSeconds(10));
}
