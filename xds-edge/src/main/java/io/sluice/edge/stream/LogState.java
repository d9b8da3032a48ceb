package io.sluice.edge.stream;

import java.util.List;

/** How much of the mutation log a store reflects. If partitions name different logs, the newest mark decides. */
public final class LogState {
    private final List<PartitionState> partitions;
    private final PartitionState newest;

    public LogState(List<PartitionState> partitions) {
        this.partitions = List.copyOf(partitions);
        PartitionState found = PartitionState.EMPTY;
        for (PartitionState partition : partitions) {
            if (found.logId().isEmpty() || partition.completeUntilMillis() > found.completeUntilMillis()) {
                found = partition;
            }
        }
        this.newest = found;
    }

    public int partitionCount() {
        return partitions.size();
    }

    public PartitionState partition(int partition) {
        return partitions.get(partition);
    }

    /** The time up to which every partition is complete. */
    public long oldestMarkMillis() {
        return partitions.stream()
                .mapToLong(PartitionState::completeUntilMillis)
                .min()
                .orElse(0);
    }

    String logId() {
        return newest.logId();
    }

    long newestMarkMillis() {
        return newest.completeUntilMillis();
    }

    /** Whether the partition was resolved from another log than {@link #logId}, so that its position misleads. */
    boolean isForeign(int partition) {
        String logId = partition(partition).logId();
        return !logId.isEmpty() && !logId.equals(logId());
    }

    /** Whether a client that was served from {@code earlier} moves only forwards by being served from this. */
    boolean continues(LogState earlier) {
        if (partitionCount() != earlier.partitionCount()
                || !(earlier.logId().isEmpty() || earlier.logId().equals(logId()))) {
            return false;
        }
        for (int i = 0; i < partitionCount(); i++) {
            if (partition(i).position() < earlier.partition(i).position() || (isForeign(i) && !earlier.isForeign(i))) {
                return false;
            }
        }
        return true;
    }
}
