package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Each write for an Actor that no record of its own caused follows a shared mutation that was new to its partition since
 * the write before. So a shared mutation gives at most one generation, however often it is copied or refreshed.
 */
final class OneGenerationPerChange implements Observer {
    private record Place(int partition, long position) {}

    private record Audience(int partition, String atespace) {}

    private record Delivery(int partition, int offset) {}

    private final Set<Place> ownRecords = new HashSet<>();
    private final Set<Delivery> delivered = new HashSet<>();
    private final Map<Audience, NavigableSet<Long>> firstCopies = new HashMap<>();
    private final Map<ActorName, Long> lastWrites = new HashMap<>();

    @Override
    public void logged(int partition, long position, LogRecord record) {
        if (record instanceof LogRecord.Decoded || record instanceof LogRecord.Garbage) {
            ownRecords.add(new Place(partition, position));
        } else if (record instanceof LogRecord.Copy copy
                && delivered.add(new Delivery(partition, copy.original().offset()))) {
            firstCopies(partition, copy.original().atespace()).add(position);
        }
    }

    @Override
    public void wrote(int partition, EffectivePartition.Entry entry) {
        if (entry.change() == null) {
            return;
        }
        ActorName actor = entry.change().actor();
        long last = lastWrites.getOrDefault(actor, 0L);
        lastWrites.put(actor, entry.position());
        if (!ownRecords.contains(new Place(partition, entry.position()))
                && firstCopies(partition, actor.atespace())
                        .subSet(last, false, entry.position(), true)
                        .isEmpty()) {
            throw new Violation(
                    this,
                    "%s changed at positions %d and %d, with no new mutation between them"
                            .formatted(actor, last, entry.position()));
        }
    }

    private NavigableSet<Long> firstCopies(int partition, String atespace) {
        return firstCopies.computeIfAbsent(new Audience(partition, atespace), _ -> new TreeSet<>());
    }
}
