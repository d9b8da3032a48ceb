package io.sluice.resolver.stream;

import io.sluice.api.InvalidInputException;
import io.sluice.proto.effective.Mark;
import io.sluice.proto.state.Checkpoint;
import io.sluice.resolver.merge.Arrival;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.LogDescription;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * The time up to which one partition is complete: the oldest of its sources' latest heartbeats. The resolver is always a
 * source, and any other is one from its first heartbeat. Confined to the task's stream thread.
 */
final class Completeness {
    static final int MAX_SOURCES = 32;

    private Checkpoint checkpoint;
    private Mark mark;

    /** Resumes from a saved checkpoint, and refuses one that was built from another log. */
    Completeness(LogDescription log, String topic, @Nullable Checkpoint saved) {
        if (saved == null) {
            saved = Checkpoint.newBuilder()
                    .setLogId(log.logId())
                    .setPartitionCount(log.partitionCount())
                    .putHeartbeatMillis(Heartbeat.RESOLVER, 0)
                    .build();
        } else if (!saved.getLogId().equals(log.logId())) {
            throw new UnusableLogException("%s was recreated: its ID is %s, but the resolver's state was built from %s"
                    .formatted(topic, log.logId(), saved.getLogId()));
        } else if (saved.getPartitionCount() != log.partitionCount()) {
            throw new UnusableLogException("%s has %d partitions, but the resolver's state was built from %d"
                    .formatted(topic, log.partitionCount(), saved.getPartitionCount()));
        }
        checkpoint = saved;
        mark = markOf(saved);
    }

    void hear(Heartbeat heartbeat, Arrival arrival) {
        if (!checkpoint.containsHeartbeatMillis(heartbeat.source())
                && checkpoint.getHeartbeatMillisCount() >= MAX_SOURCES) {
            throw new InvalidInputException("heartbeat", "there are already " + MAX_SOURCES + " sources");
        }
        // Several instances of a source interleave, so keep the latest. None can vouch for a time after it was logged.
        long latest = Math.max(heartbeat.timeMillis(), checkpoint.getHeartbeatMillisOrDefault(heartbeat.source(), 0));
        checkpoint = checkpoint.toBuilder()
                .putHeartbeatMillis(heartbeat.source(), Math.min(latest, arrival.logMillis()))
                .setPosition(arrival.position())
                .build();
        mark = markOf(checkpoint);
    }

    Checkpoint checkpoint() {
        return checkpoint;
    }

    Mark mark() {
        return mark;
    }

    private static Mark markOf(Checkpoint checkpoint) {
        return Mark.newBuilder()
                .setLogId(checkpoint.getLogId())
                .setPartitionCount(checkpoint.getPartitionCount())
                .setCompleteUntilMillis(
                        Collections.min(checkpoint.getHeartbeatMillisMap().values()))
                .build();
    }
}
