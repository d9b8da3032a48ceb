package io.sluice.edge.follow;

import io.sluice.edge.store.Checkpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * How recently each partition is known to have been read to its end. Confined to the follower's thread.
 *
 * <p>Reaching the high watermark that Kafka gave at time T proves the partition <em>current at T</em>. Whatever is still
 * unread was written after T, and so Kafka keeps it, tombstones included, until at least T plus {@code
 * delete.retention.ms}.
 */
final class Freshness {
    /**
     * How old a proof may be for a partition to count as caught up. A reader further behind may be in a compacted part
     * of the topic, where it passes positions without having seen every change before them.
     */
    static final Duration MAX_LAG = Duration.ofSeconds(30);

    private static final long NONE = -1;

    private static final class Partition {
        long currentAtMillis = NONE;
        long safeUntilMillis;
        boolean caughtUp;
        // Kept until it is reached: under load, a goal that moved with every observation might never be.
        long goalOffset = NONE;
        long goalAskedAtMillis;
    }

    private final List<Partition> partitions = new ArrayList<>();
    private long tombstoneMillis;

    Freshness(Checkpoint start) {
        for (int i = 0; i < start.log().partitionCount(); i++) {
            Partition partition = new Partition();
            partition.safeUntilMillis = start.safeUntilMillis();
            partitions.add(partition);
        }
        tombstoneMillis = start.tombstoneMillis();
    }

    /** Until when a store that was current, or empty, at the given time is safe. Half is left for clocks that differ. */
    static long safeUntil(long currentAtMillis, long tombstoneMillis) {
        return currentAtMillis + tombstoneMillis / 2;
    }

    void observe(Observation observation) {
        // A shorter retention applies to tombstones already written. A longer one brings none back.
        long lostMillis = Math.max(0, tombstoneMillis - observation.tombstoneMillis()) / 2;
        tombstoneMillis = observation.tombstoneMillis();
        partitions.forEach(partition -> partition.safeUntilMillis -= lostMillis);
        observation.highWatermarks().forEach((index, end) -> {
            Partition partition = partitions.get(index);
            if (partition.goalOffset == NONE) {
                partition.goalOffset = end;
                partition.goalAskedAtMillis = observation.askedAtMillis();
            }
        });
    }

    /** Notes that records have come for a partition, which has to catch up again if it was last current long ago. */
    void received(int index, long nowMillis) {
        Partition partition = partitions.get(index);
        partition.caughtUp &= isRecent(partition.currentAtMillis, nowMillis);
    }

    /** Checks the goals against the consumer's positions, which unlike records' offsets pass markers and gaps. */
    void advance(IntToLongFunction positions, long nowMillis) {
        for (int index = 0; index < partitions.size(); index++) {
            Partition partition = partitions.get(index);
            if (partition.goalOffset != NONE && positions.applyAsLong(index) >= partition.goalOffset) {
                partition.goalOffset = NONE;
                partition.currentAtMillis = partition.goalAskedAtMillis;
                partition.safeUntilMillis = safeUntil(partition.currentAtMillis, tombstoneMillis);
                partition.caughtUp |= isRecent(partition.currentAtMillis, nowMillis);
            }
        }
    }

    boolean isCaughtUp() {
        return partitions.stream().allMatch(partition -> partition.caughtUp);
    }

    /** The latest time at which every partition was current. */
    long currentAtMillis() {
        return partitions.stream()
                .mapToLong(partition -> partition.currentAtMillis)
                .min()
                .orElseThrow();
    }

    long safeUntilMillis() {
        return partitions.stream()
                .mapToLong(partition -> partition.safeUntilMillis)
                .min()
                .orElseThrow();
    }

    long tombstoneMillis() {
        return tombstoneMillis;
    }

    static boolean isRecent(long thenMillis, long nowMillis) {
        return nowMillis - thenMillis <= MAX_LAG.toMillis();
    }
}
