package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Uid;
import java.util.List;
import java.util.stream.Stream;

/** Breaks things at random. Each history draws on its own few kinds of fault, so that rare pairs meet often. */
final class Faults {
    private enum Kind {
        PAUSE_PRODUCER,
        PAUSE_RESOLVER,
        HOLD_TRANSACTION,
        CRASH_RESOLVER,
        CRASH_DURING_FAN_OUT,
        WITHHOLD_FAN_OUT,
        REWIND_COPIER,
        COMPACT,
        LAG_EDGE,
        PAUSE_EDGE,
        RESTART_EDGE,
        WIPE_EDGE,
        PAUSE_GATEWAY,
        STALL_REQUESTS,
        STALL_RESPONSES,
        STALL_LINK,
        SLOW_LINK,
        RESET_LINK,
        FAIL_OVER_TO_LAGGING_EDGE,
        COMPACT_BEHIND_STOPPED_EDGE,
        EVICT_UNDER_PUSH
    }

    private final Cluster cluster;
    private final Dice dice;

    Faults(Cluster cluster) {
        this.cluster = cluster;
        dice = cluster.dice;
    }

    void start() {
        List<Kind> kinds =
                Stream.of(Kind.values()).filter(kind -> dice.oneIn(4)).toList();
        if (!kinds.isEmpty()) {
            cluster.repeat(dice.between(500, 4_000), () -> inject(dice.pick(kinds)));
        }
    }

    private void inject(Kind kind) {
        long until = cluster.inTurmoil(dice.below(dice.oneIn(3) ? 2 * (int) Gateway.MAX_STALENESS_MILLIS : 1_500));
        int partition = dice.below(MutationLog.PARTITIONS);
        ResolverTask resolver = cluster.resolvers.get(partition);
        SimulatedEdge edge = dice.pick(cluster.edges);
        Link link = dice.pick(cluster.gateways).link();
        String description = kind + " for " + (until - cluster.clock.now()) + " ms (partition " + partition + ", "
                + edge + ", link " + link + ")";
        cluster.tell(observer -> observer.faulted(description));
        switch (kind) {
            case PAUSE_PRODUCER -> dice.pick(cluster.producers.nodes).pauseUntil(until);
            case PAUSE_RESOLVER -> resolver.node.pauseUntil(until);
            case HOLD_TRANSACTION -> resolver.holdTransactionUntil(until);
            case CRASH_RESOLVER -> resolver.crashUntil(until);
            case CRASH_DURING_FAN_OUT -> {
                cluster.producers.changeShared();
                cluster.world.at(cluster.inTurmoil(dice.below(40)), () -> resolver.crashUntil(until));
            }
            case WITHHOLD_FAN_OUT -> resolver.withholdFanOutUntil(until);
            case REWIND_COPIER -> dice.pick(resolver.copiers).rewind();
            case COMPACT -> compact(partition);
            case LAG_EDGE -> edge.lagUntil(partition, until);
            case PAUSE_EDGE -> edge.node().pauseUntil(until);
            case RESTART_EDGE -> edge.crashUntil(until, false);
            case WIPE_EDGE -> {
                edge.crashUntil(until, true);
                compact(partition);
            }
            case PAUSE_GATEWAY -> link.gateway.node.pauseUntil(until);
            case STALL_REQUESTS -> link.up.stallUntil(until);
            case STALL_RESPONSES -> link.down.stallUntil(until);
            case STALL_LINK -> {
                link.up.stallUntil(until);
                link.down.stallUntil(until);
            }
            case SLOW_LINK -> dice.pick(List.of(link.up, link.down)).slowTo(dice.between(100, 800));
            case RESET_LINK -> link.reset();
            case FAIL_OVER_TO_LAGGING_EDGE -> {
                cluster.edges.stream()
                        .filter(other -> !other.equals(link.edge))
                        .forEach(other -> other.lagUntil(partition, until));
                cluster.world.at((cluster.clock.now() + until) / 2, link::reset);
            }
            case COMPACT_BEHIND_STOPPED_EDGE -> {
                edge.crashUntil(until, false);
                cluster.world.at(until - 1, () -> compact(partition));
            }
            case EVICT_UNDER_PUSH -> evictUnderPush(link, until);
        }
    }

    /**
     * Has an Actor evicted and requested again while a push for it is in flight, and then delays the new subscription.
     * The other faults almost never line up like this by chance.
     */
    private void evictUnderPush(Link link, long until) {
        Producers producers = cluster.producers;
        link.down.stallUntil(cluster.inTurmoil(500));
        producers.sources.forEach(producers::change);
        ActorIdentity stranger = new ActorIdentity(producers.anyActor().name(), new Uid("stranger"));
        cluster.world.at(cluster.inTurmoil(200), () -> link.gateway.visit(stranger, 0));
        cluster.world.at(cluster.inTurmoil(400), () -> {
            if (link.lastEvicted() != null) {
                link.up.stallUntil(until);
                link.gateway.visit(link.lastEvicted(), 8_000);
                producers.sources.forEach(producers::change);
            }
        });
    }

    /** The topic's compaction lag keeps the cleaner behind every edge that is serving. */
    private void compact(int partition) {
        EffectivePartition topic = cluster.resolvers.get(partition).output;
        int offset = topic.end();
        for (SimulatedEdge edge : cluster.edges) {
            offset = Math.min(offset, edge.compactionLimit(partition));
        }
        topic.compact(offset);
    }
}
