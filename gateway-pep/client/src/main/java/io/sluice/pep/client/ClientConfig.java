package io.sluice.pep.client;

import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.tls.grpc.GrpcTransport;
import java.time.Duration;
import java.util.List;

/**
 * Where a {@link PolicyClient} finds its edges, and the limits that it keeps.
 *
 * @param edges each with a port; a host name stands for all of its addresses
 */
public record ClientConfig(List<HostAndPort> edges, GrpcTransport transport, ClientLimits limits) {
    public ClientConfig {
        edges = List.copyOf(edges);
        if (edges.isEmpty()) {
            throw new InvalidInputException("edge", "at least one address is needed");
        }
        for (HostAndPort edge : edges) {
            if (!edge.hasPort()) {
                throw new InvalidInputException(
                        "edge", InvalidInputException.quote(edge.toString()) + " must be written <host>:<port>");
            }
        }
    }

    public static ClientConfig of(List<HostAndPort> edges, GrpcTransport transport) {
        return new ClientConfig(edges, transport, ClientLimits.DEFAULT);
    }

    public ClientConfig withMaxStaleness(Duration maxStaleness) {
        return new ClientConfig(edges, transport, limits.withMaxStaleness(maxStaleness));
    }

    public ClientConfig withGrantWait(Duration grantWait) {
        return new ClientConfig(edges, transport, limits.withGrantWait(grantWait));
    }

    public ClientConfig withMaxEntries(int maxEntries) {
        return new ClientConfig(edges, transport, limits.withMaxEntries(maxEntries));
    }
}
