package io.sluice.edge.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.edge.stream.Change;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.PartitionState;
import io.sluice.edge.stream.Snapshot;
import io.sluice.proto.effective.EffectiveRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SuccessionTest {
    private static final long PUBLISHED = 1000;

    private record Stored(String name, LogState log) implements Snapshot {
        @Override
        public EffectiveRecord read(ActorName actor) {
            return null;
        }

        @Override
        public void close() {}
    }

    private final List<String> heard = new ArrayList<>();
    private final Audience audience = new Audience() {
        @Override
        public void advance(Snapshot snapshot, List<Change> changes) {
            heard.add(((Stored) snapshot).name());
        }

        @Override
        public void suspend(String reason) {
            heard.add("suspend");
        }
    };
    private final Succession succession = new Succession(1, audience, () -> Instant.ofEpochMilli(PUBLISHED));
    private final Audience old = succession.incumbent();
    private final Audience rebuilt = succession.appoint(2);

    @Test
    void theNewEpochIsServedOnlyOnceItHasPassedTheOldInEveryPartition() {
        offer(old, "old", PUBLISHED, 10, 10);
        offer(rebuilt, "behind", PUBLISHED, 99, 9);
        succession.finish(1);
        offer(rebuilt, "level", PUBLISHED, 99, 10);
        offer(old, "replaced", PUBLISHED, 100, 100);
        old.suspend("stopping");

        assertThat(heard).containsExactly("old", "suspend", "level");
    }

    @Test
    void anEpochThatNoResolverWritesToWaitsUntilTheOldOneIsRetired() {
        offer(old, "old", PUBLISHED, 10, 10);
        offer(rebuilt, "replayed", PUBLISHED - 1, 11, 11);
        assertThat(heard).containsExactly("old");

        succession.finish(1);

        assertThat(heard).containsExactly("old", "suspend", "replayed");
    }

    @Test
    void aColdEdgeFirstLearnsHowFarTheOldEpochHasCome() {
        offer(rebuilt, "behind", PUBLISHED, 10, 10);
        offer(old, "old", PUBLISHED, 11, 10);

        assertThat(heard).containsExactly("old");
    }

    private static void offer(Audience seat, String name, long markMillis, long... positions) {
        List<PartitionState> partitions = LongStream.of(positions)
                .mapToObj(position -> new PartitionState("log", position, markMillis))
                .toList();
        seat.advance(new Stored(name, new LogState(partitions)), List.of());
    }
}
