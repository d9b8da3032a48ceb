package io.sluice.chaos;

import io.sluice.chaos.Node.Tier;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The size of a cluster.
 *
 * @param boundMillis the gateways' {@code --max-staleness}
 * @param fleet how many running Actors a change to the shared document reaches
 */
record Shape(int brokers, int resolvers, int edges, int gateways, long boundMillis, int fleet) {
    static final Shape FULL = new Shape(3, 2, 2, 2, 20_000, 3000);
    static final Shape SMALL = new Shape(1, 1, 2, 2, 10_000, 600);

    List<Node> nodes(Tier tier) {
        int count = switch (tier) {
            case BROKER -> brokers;
            case RESOLVER -> resolvers;
            case EDGE -> edges;
            case GATEWAY -> gateways;
        };
        return IntStream.range(0, count).mapToObj(i -> new Node(tier, i)).toList();
    }
}
