package io.sluice.pep.forward;

import com.google.common.net.HostAndPort;
import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * How a {@link ForwardProxy} is set up.
 *
 * @param listen whoever can connect here acts as the Actor
 * @param gateway the egress gateway, by a name that its certificate has
 * @param silenceLimit how long a client may take over a request's head, or over its first bytes after a CONNECT
 */
public record ForwardConfig(
        InetSocketAddress listen, HostAndPort gateway, ActorTls tls, int maxClients, Duration silenceLimit) {
    /** The gateway's default limit of tunnels for one Actor. */
    private static final int MAX_CLIENTS = 2000;

    /** Under the gateway's 75 s between requests, so that it is this side which ends an idle connection. */
    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(60);

    public static ForwardConfig of(InetSocketAddress listen, HostAndPort gateway, ActorTls tls) {
        return new ForwardConfig(listen, gateway, tls, MAX_CLIENTS, SILENCE_LIMIT);
    }
}
