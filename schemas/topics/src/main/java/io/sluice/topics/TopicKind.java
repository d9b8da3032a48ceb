package io.sluice.topics;

import static io.sluice.topics.Setting.atLeast;
import static io.sluice.topics.Setting.exactly;
import static io.sluice.topics.Setting.tunable;

import io.sluice.api.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Each topic's settings, written once for creating, checking and printing. */
enum TopicKind {
    ACTOR_MUTATIONS,
    POLICY_MUTATIONS,
    EFFECTIVE,
    REJECTED,
    CHANGELOG,
    EPOCHS;

    /** The topics of which each epoch has its own. */
    static final List<TopicKind> OF_EPOCH = List.of(EFFECTIVE, CHANGELOG);

    // Kafka's default, less its batch overhead: room for the largest record with its key and headers.
    private static final int MESSAGE_BYTES = 2 * Limits.MAX_RECORD_BYTES;

    String nameIn(Topics topics) {
        return switch (this) {
            case ACTOR_MUTATIONS -> topics.actorMutations();
            case POLICY_MUTATIONS -> topics.policyMutations();
            case EFFECTIVE -> topics.effective();
            case REJECTED -> topics.rejected();
            case CHANGELOG -> topics.resolverChangelog();
            case EPOCHS -> topics.epochs();
        };
    }

    /** Whether partition N of this topic belongs with partition N of the log. */
    boolean followsLog() {
        return this != POLICY_MUTATIONS && this != EPOCHS;
    }

    int partitions(int logPartitions) {
        return followsLog() ? logPartitions : 1;
    }

    List<Setting> settings(int replicationFactor) {
        List<Setting> settings = new ArrayList<>(ownSettings());
        if (this == EFFECTIVE) {
            settings.add(atLeast(
                    "min.compaction.lag.ms",
                    Duration.ofMinutes(1).toMillis(),
                    "or an edge that is a little behind could pass over a change that it has yet to see replaced"));
        }
        // A rejected record is a whole record of the log, and its reason besides.
        int messageBytes = this == REJECTED ? 2 * MESSAGE_BYTES : MESSAGE_BYTES;
        settings.add(atLeast("max.message.bytes", messageBytes, "or the largest records would be refused"));
        settings.add(exactly("unclean.leader.election.enable", "false", "or a fail-over could lose a revocation"));
        // With two replicas, insisting on both would stop revocations whenever one broker restarts.
        int inSync = replicationFactor >= 3 ? 2 : 1;
        settings.add(atLeast("min.insync.replicas", inSync, "or losing one broker could lose acknowledged records")
                .advised());
        return settings;
    }

    private List<Setting> ownSettings() {
        return switch (this) {
            case ACTOR_MUTATIONS, POLICY_MUTATIONS ->
                List.of(
                        exactly("cleanup.policy", "delete", "because compaction would drop an Actor's earlier changes"),
                        exactly("message.timestamp.type", "LogAppendTime", "because expiry runs on the log's clock"),
                        exactly("retention.ms", "-1", "or state can no longer be rebuilt from the log")
                                .advised(),
                        exactly("retention.bytes", "-1", "or state can no longer be rebuilt from the log")
                                .advised());
            case EFFECTIVE, CHANGELOG ->
                List.of(
                        exactly("cleanup.policy", "compact", "because it holds each Actor's latest record for ever"),
                        tombstoneRetention(),
                        // The open segment is never compacted, so these bound what a new reader has to skip.
                        tunable("segment.ms", Duration.ofHours(1).toMillis()),
                        tunable("segment.bytes", 64 << 20));
            case EPOCHS -> List.of(exactly("cleanup.policy", "compact", "because it names the current epoch for ever"));
            case REJECTED ->
                List.of(
                        exactly("cleanup.policy", "delete", "because a rejected record may have no key"),
                        tunable("retention.ms", Duration.ofDays(30).toMillis()));
        };
    }

    private Setting tombstoneRetention() {
        long millis = TopicPlan.TOMBSTONE_RETENTION.toMillis();
        // An edge reads the topic's own value and rebuilds to suit it. The resolver counts on the planned one.
        return this == EFFECTIVE
                ? atLeast("delete.retention.ms", millis, "or edges rebuild after short outages")
                        .advised()
                : atLeast("delete.retention.ms", millis, "or a resolver that was away could miss a deletion");
    }
}
