package io.sluice.bridge;

import io.sluice.api.name.ActorName;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Map;
import java.util.Set;

/**
 * Which names the last few writes touched, so that a read of other names need not wait for the resolver to merge them.
 * Confined to the bridge's thread.
 */
final class RecentWrites {
    // Enough to cover the resolver's delay, and few enough that no backlog builds up in front of a revocation.
    static final int LIMIT = 4;

    private record Write(Set<ActorName> names, Map<Integer, Long> after) {}

    private final Deque<Write> writes = new ArrayDeque<>();
    private Map<Integer, Long> floor = Map.of();

    /** Every read from now on waits for these positions, whatever its names. */
    void restartAt(Map<Integer, Long> positions) {
        writes.clear();
        floor = positions;
    }

    void add(Set<ActorName> names, Map<Integer, Long> after) {
        writes.addLast(new Write(names, after));
        if (writes.size() > LIMIT) {
            floor = writes.removeFirst().after();
        }
    }

    /** By partition, a position that reflects every write to any of these names. */
    Map<Integer, Long> positionsFor(Collection<ActorName> names) {
        Map<Integer, Long> positions = floor;
        for (Write write : writes) {
            if (!Collections.disjoint(write.names(), names)) {
                positions = write.after();
            }
        }
        return positions;
    }
}
