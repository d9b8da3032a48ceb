package io.sluice.pep.ingress;

import java.time.Duration;

/**
 * How long the ingress gateway waits. Nothing limits the total life of a request whose response has begun.
 *
 * @param handshake for each TLS handshake, CONNECT and answer to a CONNECT, on either side
 * @param nextRequest for the whole head of a request while no other is under way, and to keep a worker's connection
 * @param connect for a worker to accept a connection, or a tunnel on one that is shared
 * @param response for a response to begin, once its request has ended
 * @param idle for a byte to move in either direction
 */
public record IngressTimeouts(
        Duration handshake, Duration nextRequest, Duration connect, Duration response, Duration idle) {
    /** {@code connect} is short because a worker that has vanished says nothing, and its Actors are elsewhere by now. */
    public static final IngressTimeouts DEFAULT = new IngressTimeouts(
            Duration.ofSeconds(10),
            Duration.ofSeconds(75),
            Duration.ofSeconds(2),
            Duration.ofMinutes(5),
            Duration.ofHours(1));
}
