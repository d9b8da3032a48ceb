package io.sluice.pep.client;

import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.tls.grpc.GrpcTransport;
import java.time.Duration;
import java.util.List;

/**
 * Where a client finds its edges, and the limits that it keeps.
 *
 * @param edges each with a port; a host name stands for all of its addresses
 * @param rebalanceInterval how long, on average, the client stays with a healthy edge before it chooses again
 */
public record ClientConfig(
        List<HostAndPort> edges, GrpcTransport transport, ClientLimits limits, Duration rebalanceInterval) {
    private static final Duration REBALANCE_INTERVAL = Duration.ofMinutes(5);

    public ClientConfig {
        edges = List.copyOf(edges);
        if (edges.isEmpty()) {
            throw new InvalidInputException("edge", "at least one address is needed");
        }
        if (rebalanceInterval.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new InvalidInputException("rebalance-interval", "must be at least 1 second");
        }
        for (HostAndPort edge : edges) {
            if (!edge.hasPort()) {
                throw new InvalidInputException(
                        "edge", InvalidInputException.quote(edge.toString()) + " must be written <host>:<port>");
            }
        }
    }

    public static ClientConfig of(List<HostAndPort> edges, GrpcTransport transport) {
        return new ClientConfig(edges, transport, ClientLimits.DEFAULT, REBALANCE_INTERVAL);
    }

    public ClientConfig withMaxStaleness(Duration maxStaleness) {
        return with(limits.withMaxStaleness(maxStaleness));
    }

    public ClientConfig withGrantWait(Duration grantWait) {
        return with(limits.withGrantWait(grantWait));
    }

    public ClientConfig withMaxEntries(int maxEntries) {
        return with(limits.withMaxEntries(maxEntries));
    }

    public ClientConfig withMaxBytes(long maxBytes) {
        return with(limits.withMaxBytes(maxBytes));
    }

    public ClientConfig withRebalanceInterval(Duration rebalanceInterval) {
        return new ClientConfig(edges, transport, limits, rebalanceInterval);
    }

    private ClientConfig with(ClientLimits changed) {
        return new ClientConfig(edges, transport, changed, rebalanceInterval);
    }
}
