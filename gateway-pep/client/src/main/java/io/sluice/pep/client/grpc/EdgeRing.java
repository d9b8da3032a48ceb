package io.sluice.pep.client.grpc;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.sluice.api.InvalidInputException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Visits every address of every edge once, in a random order, then resolves the names again. Left to itself, gRPC
 * would go back to an address that connects, however stale its edge. Confined to the thread that dials.
 */
final class EdgeRing {
    /** Resolves a host name, and may block. */
    interface Dns {
        InetAddress[] addressesOf(String host) throws UnknownHostException;
    }

    /** One address of the edge that was configured as {@code name}, which is what its certificate has to say. */
    record Edge(HostAndPort name, HostAndPort address) {
        @Override
        public String toString() {
            return name.equals(address) ? name.toString() : name + " (" + address.getHost() + ")";
        }
    }

    private final List<HostAndPort> names;
    private final Dns dns;
    private final Random random;
    private List<Edge> round = List.of();
    private int visited;
    private @Nullable Edge last;

    EdgeRing(List<HostAndPort> names, Dns dns, Random random) {
        this.names = names;
        this.dns = dns;
        this.random = random;
    }

    Edge next() throws UnknownHostException {
        if (visited == round.size()) {
            startRound();
        }
        last = round.get(visited++);
        return last;
    }

    private void startRound() throws UnknownHostException {
        List<Edge> edges = new ArrayList<>();
        for (HostAndPort name : names) {
            edges.addAll(resolve(name));
        }
        if (edges.isEmpty()) {
            throw new UnknownHostException("no address is known for " + InvalidInputException.quote(names.toString()));
        }
        Collections.shuffle(edges, random);
        if (edges.getFirst().equals(last)) {
            Collections.rotate(edges, -1);
        }
        round = edges;
        visited = 0;
    }

    private List<Edge> resolve(HostAndPort name) {
        try {
            return Stream.of(dns.addressesOf(name.getHost()))
                    .map(ip -> new Edge(name, HostAndPort.fromParts(InetAddresses.toAddrString(ip), name.getPort())))
                    .toList();
        } catch (UnknownHostException e) {
            // The edges may well have outlived their name server.
            return round.stream().filter(edge -> edge.name().equals(name)).toList();
        }
    }
}
