package io.sluice.edge.stream;

/**
 * How much of one partition of the mutation log a store reflects.
 *
 * @param logId the log named by the latest mark; empty before the first
 * @param position the position of the latest record
 * @param completeUntilMillis the time of the latest mark
 */
public record PartitionState(String logId, long position, long completeUntilMillis) {
    public static final PartitionState EMPTY = new PartitionState("", 0, 0);

    public PartitionState at(long newPosition) {
        return new PartitionState(logId, newPosition, completeUntilMillis);
    }
}
