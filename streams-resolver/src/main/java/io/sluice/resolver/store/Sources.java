package io.sluice.resolver.store;

import io.sluice.proto.state.Checkpoint;
import io.sluice.topics.Heartbeat;
import java.util.List;

/** Questions about a checkpoint's sources. The resolver is always one, though it has no entry until it is heard. */
public final class Sources {
    private Sources() {}

    /** The sources besides the resolver, sorted. */
    public static List<String> declaredIn(Checkpoint checkpoint) {
        return checkpoint.getHeartbeatMillisMap().keySet().stream()
                .filter(source -> !source.equals(Heartbeat.RESOLVER))
                .sorted()
                .toList();
    }

    public static long resolverMillis(Checkpoint checkpoint) {
        return checkpoint.getHeartbeatMillisOrDefault(Heartbeat.RESOLVER, 0);
    }

    /** The time for which every source has vouched. */
    public static long oldestMillis(Checkpoint checkpoint) {
        return checkpoint.getHeartbeatMillisMap().values().stream().reduce(resolverMillis(checkpoint), Math::min);
    }
}
