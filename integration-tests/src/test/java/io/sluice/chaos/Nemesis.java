package io.sluice.chaos;

import static io.sluice.chaos.Fault.Kind.BLACK_HOLE;
import static io.sluice.chaos.Fault.Kind.RESET;
import static io.sluice.chaos.Fault.Kind.SIGKILL;
import static io.sluice.chaos.Fault.Kind.SIGSTOP;
import static io.sluice.chaos.Fault.Kind.SIGTERM;

import io.sluice.chaos.Fault.Kind;
import io.sluice.chaos.Node.Tier;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Plans a run's faults from its seed, as episodes. The faults of an episode overlap, and the cluster has to recover
 * between episodes, which keeps the times at which staleness is excused few and short.
 */
final class Nemesis {
    /** How far an outage outlasts the bound: time for a revocation to be acknowledged, fall due and be ignored. */
    private static final long OVERRUN_MILLIS = 6000;

    private static final int EPISODES_PER_OUTAGE = 7;
    // Starting a JVM is what takes a run's time, so pauses and partitions are the commonest.
    private static final List<Kind> KINDS =
            List.of(SIGKILL, SIGKILL, SIGTERM, SIGSTOP, SIGSTOP, SIGSTOP, BLACK_HOLE, BLACK_HOLE, RESET, RESET);

    /** A fault, when in its episode it starts, and how long it lasts. */
    record Step(Fault fault, long delayMillis, long millis) {}

    private final Shape shape;
    private final Random random;

    private Nemesis(Shape shape, long seed) {
        this.shape = shape;
        this.random = new Random(seed);
    }

    /** At least {@code faults} faults. Even the shortest plan has an outage and a gateway that meets a lagging edge. */
    static List<List<Step>> plan(Shape shape, long seed, int faults) {
        Nemesis nemesis = new Nemesis(shape, seed);
        List<List<Step>> episodes = new ArrayList<>();
        for (int planned = 0; planned < faults; ) {
            List<Step> episode = switch (episodes.size() % EPISODES_PER_OUTAGE) {
                case 0 -> nemesis.outage(episodes.size() / EPISODES_PER_OUTAGE);
                case 1, 4 -> nemesis.laggingEdge();
                default -> nemesis.mixture();
            };
            episodes.add(episode);
            planned += episode.size();
        }
        return episodes;
    }

    /** Faults that outlast the bound, taken in turn so that a long run has each. */
    private List<Step> outage(int turn) {
        List<Node> brokers = shape.nodes(Tier.BROKER);
        List<Fault> faults = switch (turn % 7) {
            case 0 -> List.of(isolate(BLACK_HOLE, new Node(Tier.GATEWAY, 0)));
            case 1 -> onEach(SIGSTOP, shape.nodes(Tier.RESOLVER));
            // These two have stand-ins, so no tunnel may be cut.
            case 2 -> List.of(isolate(SIGSTOP, any(Tier.RESOLVER)));
            case 3 -> onEach(BLACK_HOLE, shape.nodes(Tier.EDGE));
            case 4 -> List.of(isolate(BLACK_HOLE, any(Tier.EDGE)));
            case 5 -> onEach(SIGSTOP, brokers.subList(0, brokers.size() / 2 + 1));
            default -> List.of(isolate(SIGSTOP, any(Tier.GATEWAY)));
        };
        return faults.stream()
                .map(fault -> new Step(fault, 0, shape.boundMillis() + OVERRUN_MILLIS))
                .toList();
    }

    /** One edge falls behind, and then a gateway, which the other has kept ahead of it, can reach only that one. */
    private List<Step> laggingEdge() {
        Node lagging = any(Tier.EDGE);
        List<Node> others = shape.nodes(Tier.EDGE).stream()
                .filter(edge -> !edge.equals(lagging))
                .toList();
        Node gateway = any(Tier.GATEWAY);
        return List.of(
                new Step(isolate(BLACK_HOLE, lagging), 0, 6000),
                new Step(new Fault(RESET, gateway, List.of(lagging)), 0, 2500),
                new Step(new Fault(RESET, gateway, others), 3000, 3000));
    }

    /** Short faults on several tiers at once. Some spare Kafka and the resolvers, so that changes flow meanwhile. */
    private List<Step> mixture() {
        List<Step> steps = new ArrayList<>();
        for (Tier tier : Tier.values()) {
            if (random.nextInt(10) < (tier == Tier.BROKER || tier == Tier.RESOLVER ? 7 : 9)) {
                Fault fault = isolate(KINDS.get(random.nextInt(KINDS.size())), any(tier));
                // The longest outlast a resolver's session, so that it wakes to find itself replaced.
                long millis = fault.kind().endsProcess() ? random.nextLong(2000) : random.nextLong(1000, 9000);
                steps.add(new Step(fault, random.nextLong(2000), millis));
            }
        }
        return steps.isEmpty() ? mixture() : steps;
    }

    private List<Fault> onEach(Kind kind, List<Node> nodes) {
        return nodes.stream().map(node -> isolate(kind, node)).toList();
    }

    /** A partition cuts a broker off from the resolvers and edges, and any other node from all that feed it. */
    private Fault isolate(Kind kind, Node node) {
        List<Node> peers = switch (node.tier()) {
            case BROKER -> Brokers.clients(shape);
            case RESOLVER, EDGE -> shape.nodes(Tier.BROKER);
            case GATEWAY -> shape.nodes(Tier.EDGE);
        };
        return new Fault(kind, node, kind.isPartition() ? peers : List.of());
    }

    private Node any(Tier tier) {
        List<Node> nodes = shape.nodes(tier);
        return nodes.get(random.nextInt(nodes.size()));
    }
}
