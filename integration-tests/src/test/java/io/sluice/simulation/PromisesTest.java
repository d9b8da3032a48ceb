package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Each promise's checker, on its own, fails a history once the protection behind that promise is taken away. */
class PromisesTest {
    private static final int MOST_HISTORIES = 2_000;

    @Test
    void onDemand() {
        assertCatches(cluster -> new OnDemand(), Sabotage.PREFETCH, "OnDemand: .* without a request that needed it");
    }

    @Test
    void boundToTheUid() {
        assertCatches(BoundToTheUid::new, Sabotage.IGNORE_THE_UID, "BoundToTheUid: .* has a rule of its namesake .*");
    }

    @Test
    void atomic() {
        assertCatches(Atomic::new, Sabotage.SPLIT_MUTATIONS, "Atomic: .* never in force together");
    }

    @Test
    void revocation() {
        assertCatches(PromptRevocation::new, Sabotage.DROP_REMOVALS, "PromptRevocation: .* outlived its generation.*");
        assertCatches(PromptRevocation::new, Sabotage.FORGE_NONCES, "PromptRevocation: .* outlived its generation.*");
    }

    @Test
    void noSpuriousCuts() {
        assertCatches(NoSpuriousCuts::new, Sabotage.VERSION_PER_EDGE, "NoSpuriousCuts: .* cut as REPLACED .*");
    }

    @Test
    void neverBackwards() {
        assertCatches(NeverBackwards::new, Sabotage.STRIP_POSITIONS, "NeverBackwards: .* was admitted by .*");
    }

    @Test
    void boundedStaleness() {
        assertCatches(BoundedStaleness::new, Sabotage.FORGE_PROGRESS, "BoundedStaleness: .* is open on a mark .*");
        assertCatches(BoundedStaleness::new, Sabotage.DROP_REMOVALS, "BoundedStaleness: .* its generation ended");
    }

    @Test
    void stalenessCoversUnfinishedFanOut() {
        assertCatches(BoundedStaleness::new, Sabotage.IGNORE_FAN_OUT, "BoundedStaleness: .* its generation ended");
        assertCatches(MarksCoverFanOut::new, Sabotage.IGNORE_FAN_OUT, "MarksCoverFanOut: .*");
    }

    @Test
    void aSharedChangeGivesAnActorAtMostOneGeneration() {
        assertCatches(cluster -> new OneGenerationPerChange(), Sabotage.REAPPLY_COPIES, "OneGenerationPerChange: .*");
    }

    @Test
    void aFanOutSurvivesACrashHalfway() {
        assertCatches(MarksCoverFanOut::new, Sabotage.FORGET_FAN_OUT, "MarksCoverFanOut: .*");
    }

    @Test
    void boundedMemory() {
        assertCatches(BoundedMemory::new, Sabotage.LIFT_THE_CACHE_LIMIT, "BoundedMemory: .* caches more than .*");
        assertCatches(BoundedMemory::new, Sabotage.IGNORE_BACK_PRESSURE, "BoundedMemory: .* unread responses.*");
    }

    @Test
    void nothingLost() {
        assertCatches(NothingLost::new, Sabotage.COMMIT_OFFSETS_FIRST, "NothingLost: the resolver has .*");
        assertCatches(NothingLost::new, Sabotage.MISS_TOMBSTONES, "NothingLost: edge. has .*");
    }

    @Test
    void convergence() {
        assertCatches(Convergence::new, Sabotage.DROP_REMOVALS, "Convergence: .* where the log gives .*");
    }

    private static void assertCatches(Function<Cluster, Observer> checker, Sabotage sabotage, String violation) {
        Simulation sabotaged = new Simulation(sabotage, List.of(checker));
        for (int i = 0; i < MOST_HISTORIES; i++) {
            long seed = i;
            Throwable failure = catchThrowable(() -> sabotaged.run(seed, new Tally()));
            if (failure != null
                    && failure.getCause() instanceof Violation found
                    && found.getMessage().matches(violation)) {
                assertThat(failure).hasMessageContaining("-Dsluice.seed=" + seed + ".");
                // The same seed passes with the protection in place, so its absence is what the checker saw.
                Simulation.INTACT.run(seed, new Tally());
                return;
            }
        }
        throw new AssertionError("No history with " + sabotage + " failed with " + violation);
    }
}
