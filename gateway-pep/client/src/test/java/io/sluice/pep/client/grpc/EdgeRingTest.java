package io.sluice.pep.client.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EdgeRingTest {
    private final Map<String, List<String>> hosts = new HashMap<>();

    @Test
    void everyAddressOfEveryNameIsVisitedInEachRoundAndNoneTwiceRunning() throws Exception {
        hosts.put("a.test", List.of("192.0.2.1", "2001:db8::1"));
        hosts.put("b.test", List.of("192.0.2.2"));
        EdgeRing ring = ring("a.test:9", "unknown.test:9", "b.test:9");

        String last = "";
        for (int round = 0; round < 100; round++) {
            List<String> visited = visit(ring, 3);
            assertThat(visited).containsExactlyInAnyOrder("192.0.2.1:9", "[2001:db8::1]:9", "192.0.2.2:9");
            assertThat(visited.getFirst()).isNotEqualTo(last);
            last = visited.get(2);
        }
    }

    @Test
    void aNameIsResolvedAgainEachRoundAndKeepsItsAddressesWhileDnsIsDown() throws Exception {
        EdgeRing ring = ring("a.test:9");
        assertThatThrownBy(ring::next).hasMessageContaining("a.test");

        hosts.put("a.test", List.of("192.0.2.1"));
        assertThat(visit(ring, 1)).containsExactly("192.0.2.1:9");
        hosts.put("a.test", List.of("192.0.2.2"));
        assertThat(visit(ring, 1)).containsExactly("192.0.2.2:9");
        hosts.clear();
        assertThat(visit(ring, 2)).containsOnly("192.0.2.2:9");
    }

    private EdgeRing ring(String... names) {
        return new EdgeRing(Stream.of(names).map(HostAndPort::fromString).toList(), this::resolve, new Random(1));
    }

    private InetAddress[] resolve(String host) throws UnknownHostException {
        if (!hosts.containsKey(host)) {
            throw new UnknownHostException(host);
        }
        return hosts.get(host).stream().map(InetAddresses::forString).toArray(InetAddress[]::new);
    }

    private static List<String> visit(EdgeRing ring, int count) throws UnknownHostException {
        List<String> visited = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            visited.add(ring.next().address().toString());
        }
        return visited;
    }
}
