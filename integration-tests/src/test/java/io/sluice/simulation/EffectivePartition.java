package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import io.sluice.edge.stream.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One partition of the compacted topic. An offset is an index, and compaction leaves a null there. */
final class EffectivePartition {
    /** An Actor's record or tombstone, or a mark if {@code change} is null. */
    record Entry(long position, Change change, long markMillis) {}

    private final List<Entry> entries = new ArrayList<>();
    private int compactedTo;

    int end() {
        return entries.size();
    }

    /** A reader that has not got this far may hold a state that never was. */
    int compactedTo() {
        return compactedTo;
    }

    Entry read(int offset) {
        return entries.get(offset);
    }

    void append(Entry entry) {
        entries.add(entry);
    }

    /** Below {@code offset}, drops the tombstones and every record that a later one has replaced. */
    void compact(int offset) {
        Set<ActorName> later = new HashSet<>();
        for (int i = offset - 1; i >= 0; i--) {
            Entry entry = entries.get(i);
            if (entry != null) {
                Change change = entry.change();
                boolean replaced = !later.add(change == null ? null : change.actor());
                // The newest record stays whatever it is, as it does in Kafka's active segment.
                if (replaced || (change != null && change.record() == null && i < offset - 1)) {
                    entries.set(i, null);
                }
            }
        }
        compactedTo = Math.max(compactedTo, offset);
    }
}
