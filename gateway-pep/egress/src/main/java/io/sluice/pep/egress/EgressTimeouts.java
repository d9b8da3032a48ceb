package io.sluice.pep.egress;

import java.time.Duration;

/**
 * How long the egress gateway waits. Nothing limits the total life of a tunnel that is in use.
 *
 * @param handshake for each of the TLS handshake, the CONNECT request and a ClientHello inside the tunnel
 * @param firstBytes for the Actor to speak once its tunnel is open
 * @param nextRequest for the whole head of an HTTP request, while no other is under way
 * @param connect for one address of an origin to accept
 * @param idle for a byte to move in either direction
 * @param lastBytes for the Actor to read what is left and close, once the gateway has ended its output
 */
public record EgressTimeouts(
        Duration handshake,
        Duration firstBytes,
        Duration nextRequest,
        Duration connect,
        Duration idle,
        Duration lastBytes) {
    /** The idle limit is long because an agent may wait many minutes for one answer. */
    public static final EgressTimeouts DEFAULT = new EgressTimeouts(
            Duration.ofSeconds(10),
            Duration.ofSeconds(1),
            Duration.ofSeconds(75),
            Duration.ofSeconds(5),
            Duration.ofHours(1),
            Duration.ofMinutes(2));
}
