package io.sluice.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RecentWritesTest {
    private static final ActorName ADA = new ActorName("test", "ada");
    private static final ActorName BOB = new ActorName("test", "bob");

    private final RecentWrites writes = new RecentWrites();

    @Test
    void aReadWaitsForTheLastWriteToItsNamesAndNoLaterOne() {
        writes.restartAt(at(1));
        writes.add(Set.of(ADA), at(2));
        assertThat(writes.positionsFor(List.of(BOB))).isEqualTo(at(1));

        writes.add(Set.of(ADA), at(3));
        writes.add(Set.of(BOB), at(4));
        assertThat(writes.positionsFor(List.of(ADA))).isEqualTo(at(3));
        assertThat(writes.positionsFor(List.of(ADA, BOB))).isEqualTo(at(4));
    }

    @Test
    void aForgottenWriteIsStillWaitedFor() {
        writes.add(Set.of(ADA), at(1));
        for (int i = 0; i < RecentWrites.LIMIT; i++) {
            writes.add(Set.of(BOB), at(2 + i));
        }
        assertThat(writes.positionsFor(List.of(ADA))).isEqualTo(at(1));

        writes.restartAt(at(100));
        assertThat(writes.positionsFor(List.of(BOB))).isEqualTo(at(100));
    }

    private static Map<Integer, Long> at(long offset) {
        return Map.of(0, offset);
    }
}
