package io.sluice.edge.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.edge.store.Checkpoint;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.PartitionState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FreshnessTest {
    private static final long HOUR = 3_600_000;
    private static final long RETENTION = 24 * HOUR;

    private final Freshness freshness = new Freshness(new Checkpoint(
            "id",
            12 * HOUR,
            RETENTION,
            List.of(0L, 0L),
            new LogState(List.of(PartitionState.EMPTY, PartitionState.EMPTY))));

    @Test
    void anEndThatKeepsMovingIsStillCaughtUpWith() {
        observe(1000, RETENTION, Map.of(0, 10L, 1, 10L));
        observe(2000, RETENTION, Map.of(0, 20L, 1, 20L));
        freshness.advance(partition -> partition == 0 ? 15 : 9, 2000);
        assertThat(freshness.isCaughtUp()).isFalse();

        freshness.advance(partition -> 15, 2000);
        assertThat(freshness.isCaughtUp()).isTrue();
        assertThat(freshness.currentAtMillis()).isEqualTo(1000);
    }

    @Test
    void reachingAnEndSeenLongAgoIsNotCatchingUp() {
        observe(1000, RETENTION, Map.of(0, 10L, 1, 10L));
        freshness.advance(partition -> 10, HOUR);

        assertThat(freshness.isCaughtUp()).isFalse();
    }

    @Test
    void aStalledPartitionIsServedAsItWasUntilItMovesAgain() {
        observe(1000, RETENTION, Map.of(0, 10L, 1, 10L));
        freshness.advance(partition -> 10, 1000);
        observe(HOUR, RETENTION, Map.of(0, 10L, 1, 99L));
        freshness.advance(partition -> 10, HOUR);
        freshness.received(0, HOUR);
        assertThat(freshness.isCaughtUp()).isTrue();
        assertThat(freshness.safeUntilMillis()).isEqualTo(1000 + 12 * HOUR);

        freshness.received(1, HOUR);
        assertThat(freshness.isCaughtUp()).isFalse();

        freshness.advance(partition -> 99, HOUR);
        assertThat(freshness.isCaughtUp()).isTrue();
        assertThat(freshness.safeUntilMillis()).isEqualTo(13 * HOUR);
    }

    // K1
    @Test
    void aShorterRetentionCountsAtOnceAndALongerOneOnlyFromTheNextProof() {
        observe(1000, 2 * HOUR, Map.of());
        assertThat(freshness.safeUntilMillis()).isEqualTo(HOUR);

        observe(2000, 100 * HOUR, Map.of());
        assertThat(freshness.safeUntilMillis()).isEqualTo(HOUR);
    }

    private void observe(long atMillis, long retention, Map<Integer, Long> ends) {
        freshness.observe(new Observation(atMillis, "id", 2, retention, ends));
    }
}
