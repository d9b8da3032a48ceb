package io.sluice.edge.store;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.PartitionState;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What the store's content is a copy of. It is part of every write, so the two never disagree.
 *
 * @param topicId the effective topic's ID
 * @param safeUntilMillis the time after which Kafka may have dropped a tombstone that is still unread
 * @param tombstoneMillis the {@code delete.retention.ms} by which that time was reckoned
 * @param nextOffsets where to go on reading, by partition
 */
public record Checkpoint(
        String topicId, long safeUntilMillis, long tombstoneMillis, List<Long> nextOffsets, LogState log) {
    /** Covers the whole store: its keys, its values and this encoding. */
    private static final int FORMAT = 1;

    byte[] encode() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput(64 * (1 + nextOffsets.size()));
        out.writeInt(FORMAT);
        out.writeUTF(topicId);
        out.writeLong(safeUntilMillis);
        out.writeLong(tombstoneMillis);
        out.writeInt(nextOffsets.size());
        for (int partition = 0; partition < nextOffsets.size(); partition++) {
            PartitionState state = log.partition(partition);
            out.writeLong(nextOffsets.get(partition));
            out.writeUTF(state.logId());
            out.writeLong(state.position());
            out.writeLong(state.completeUntilMillis());
        }
        return out.toByteArray();
    }

    static Checkpoint decode(byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        int format = in.readInt();
        if (format != FORMAT) {
            throw new IOException("it is in format " + format + ", and this release reads format " + FORMAT);
        }
        String topicId = in.readUTF();
        long safeUntilMillis = in.readLong();
        long tombstoneMillis = in.readLong();
        List<Long> nextOffsets = new ArrayList<>();
        List<PartitionState> partitions = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            nextOffsets.add(in.readLong());
            partitions.add(new PartitionState(in.readUTF(), in.readLong(), in.readLong()));
        }
        return new Checkpoint(topicId, safeUntilMillis, tombstoneMillis, nextOffsets, new LogState(partitions));
    }
}
