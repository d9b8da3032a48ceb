package io.sluice.resolver.stream;

import io.sluice.proto.effective.Mark;
import io.sluice.proto.state.Checkpoint;
import io.sluice.resolver.merge.Arrival;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.LogDescription;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The time up to which one partition is complete: the oldest of its declared sources' latest heartbeats. A source cannot
 * declare itself, or one stray heartbeat would hold the mark back for ever. Confined to the task's stream thread.
 */
final class Completeness {
    private static final Set<String> SOURCES = Set.of(Heartbeat.RESOLVER);

    private Checkpoint checkpoint;
    private Mark mark;

    /** Resumes from a saved checkpoint, and refuses one that was built from another log. */
    Completeness(LogDescription log, String topic, @Nullable Checkpoint saved) {
        if (saved == null) {
            saved = Checkpoint.newBuilder()
                    .setLogId(log.logId())
                    .setPartitionCount(log.partitionCount())
                    .build();
        }
        LogWatch.requireSame(topic, new LogDescription(saved.getLogId(), saved.getPartitionCount()), log);
        checkpoint = saved;
        mark = markOf(saved);
    }

    /** Returns false, and changes nothing, if the heartbeat's source is not declared. */
    boolean hear(Heartbeat heartbeat, Arrival arrival) {
        if (!SOURCES.contains(heartbeat.source())) {
            return false;
        }
        if (heartbeat.partitionCount() < checkpoint.getPartitionCount()) {
            throw new UnusableLogException(
                    "the log has %d partitions, but its Actors were placed over %d, so resolving it would lose them"
                            .formatted(checkpoint.getPartitionCount(), heartbeat.partitionCount()));
        }
        // Several instances of a source interleave, so keep the latest. None can vouch for a time after it was logged.
        long latest = Math.max(heartbeat.timeMillis(), checkpoint.getHeartbeatMillisOrDefault(heartbeat.source(), 0));
        checkpoint = checkpoint.toBuilder()
                .putHeartbeatMillis(heartbeat.source(), Math.min(latest, arrival.logMillis()))
                .setPosition(arrival.position())
                .build();
        mark = markOf(checkpoint);
        return true;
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
                .setCompleteUntilMillis(SOURCES.stream()
                        .mapToLong(source -> checkpoint.getHeartbeatMillisOrDefault(source, 0))
                        .min()
                        .orElseThrow())
                .build();
    }
}
