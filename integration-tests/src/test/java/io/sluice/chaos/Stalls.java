package io.sluice.chaos;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.sluice.chaos.Event.Calm;
import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Node.Tier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * When the recorded faults may have kept proof of a current view from each gateway.
 *
 * <p>Where a tier has another node to turn to, a fault stalls it only for a fail-over, however long the fault lasts.
 * Sluice promises nothing about Kafka's own fail-over, so a broker's fault counts in full. A moment of calm ends every
 * stall.
 */
final class Stalls {
    /** How old a healthy gateway's proof may be as a stall begins: 3 s, and one more on a crowded machine. */
    static final long HEAD_START_MILLIS = 4000;

    /** How long after a gateway decides on a cut its client may notice. */
    static final long NOTICE_MILLIS = 2000;

    /** From healing to working again, which may take in a JVM's start, a session's end and a rebalance. */
    private static final long RECOVERY_MILLIS = 25_000;

    private static final long RESOLVER_FAILOVER_MILLIS = 15_000;
    /** A gateway leaves a silent or lagging edge after a quarter of the bound. */
    private static final double EDGE_FAILOVER_OF_BOUND = 0.5;

    private final Shape shape;
    private final List<Injection> injections;
    private final Map<Node, RangeSet<Long>> byGateway = new HashMap<>();

    Stalls(History history) {
        shape = history.shape();
        injections = history.all(Injection.class);
        for (Node gateway : shape.nodes(Tier.GATEWAY)) {
            RangeSet<Long> stalls = impaired(fault -> fault.target().tier() == Tier.BROKER);
            stalls.addAll(stallsOf(Tier.RESOLVER, gateway, RESOLVER_FAILOVER_MILLIS));
            stalls.addAll(stallsOf(Tier.EDGE, gateway, (long) (EDGE_FAILOVER_OF_BOUND * shape.boundMillis())));
            history.all(Calm.class).stream()
                    .map(Calm::time)
                    .map(Range::singleton)
                    .forEach(stalls::remove);
            byGateway.put(gateway, stalls);
        }
    }

    /** Whether one unbroken stall had lasted for about the bound at {@code time}. */
    boolean explainStaleness(Node gateway, long time) {
        long length = shape.boundMillis() - HEAD_START_MILLIS;
        return byGateway.get(gateway).subRangeSet(Range.atMost(time)).asRanges().stream()
                .anyMatch(stall -> stall.upperEndpoint() >= time - NOTICE_MILLIS
                        && stall.upperEndpoint() - stall.lowerEndpoint() >= length);
    }

    private RangeSet<Long> stallsOf(Tier tier, Node gateway, long failoverMillis) {
        RangeSet<Long> someWorks = TreeRangeSet.create();
        RangeSet<Long> stalls = TreeRangeSet.create();
        for (Node node : shape.nodes(tier)) {
            Predicate<Fault> affects = fault -> fault.target().equals(node)
                    || (tier == Tier.EDGE
                            && fault.target().equals(gateway)
                            && (fault.peers().isEmpty() || fault.peers().contains(node)));
            someWorks.addAll(impaired(affects).complement());
            for (Injection injection : injections) {
                if (affects.test(injection.fault())) {
                    stalls.add(Range.closed(injection.start(), injection.start() + failoverMillis));
                    // A resolver that comes back causes a second rebalance. An edge that does moves nobody.
                    if (tier == Tier.RESOLVER) {
                        stalls.add(Range.closed(injection.end(), injection.end() + failoverMillis));
                    }
                }
            }
        }
        stalls.addAll(someWorks.complement());
        return stalls;
    }

    private RangeSet<Long> impaired(Predicate<Fault> which) {
        return TreeRangeSet.create(injections.stream()
                .filter(injection -> which.test(injection.fault()))
                .map(injection -> Range.closed(injection.start(), injection.end() + RECOVERY_MILLIS))
                .toList());
    }
}
