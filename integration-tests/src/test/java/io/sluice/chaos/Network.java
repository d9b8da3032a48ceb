package io.sluice.chaos;

import com.google.common.net.HostAndPort;
import io.sluice.harness.Link;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A link for each pair of nodes in neighbouring tiers. It is filled before the first fault, and only read after. */
final class Network implements AutoCloseable {
    private final Map<Set<Node>, Link> links = new HashMap<>();

    /** Returns the address at which {@code client} is to reach {@code server}. */
    HostAndPort connect(Node client, Node server, HostAndPort serverAddress) {
        Link link = new Link(serverAddress);
        links.put(Set.of(client, server), link);
        return link.address();
    }

    HostAndPort address(Node client, Node server) {
        return links.get(Set.of(client, server)).address();
    }

    /** Starts a partition, and returns what heals it. */
    Runnable partition(Fault fault) {
        List<Runnable> healers = fault.peers().stream()
                .map(peer -> links.get(Set.of(fault.target(), peer)))
                .map(link -> fault.kind() == Fault.Kind.RESET ? link.reset() : blackHole(link))
                .toList();
        return () -> healers.forEach(Runnable::run);
    }

    private static Runnable blackHole(Link link) {
        link.blackHole();
        return link::heal;
    }

    @Override
    public void close() throws IOException {
        for (Link link : links.values()) {
            link.close();
        }
    }
}
