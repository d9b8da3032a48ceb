package io.sluice.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CheckpointTest {
    private final Checkpoint stored =
            Checkpoint.read(Checkpoint.unfinished("1/ate/substrate", 2, "").toOffset("log"), "log");

    @Test
    void aPromotedServerIsFollowedButADeposedOneIsNot() {
        assertThat(stored.mismatch(stored.on(2))).isNull();
        assertThat(stored.mismatch(stored.on(3))).isNull();
        assertThat(stored.mismatch(stored.on(1))).contains("timeline 2", "timeline 1");
    }
}
