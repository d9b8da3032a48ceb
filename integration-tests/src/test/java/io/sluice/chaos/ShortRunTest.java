package io.sluice.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** {@code make chaos} in small. */
class ShortRunTest {
    // One whose short plan has each tier, and a crash.
    private static final long SEED = 12;

    @Test
    void everyPromiseHoldsThroughAnOutageALaggingEdgeAndACrash(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path dir)
            throws Exception {
        History history = Run.record(dir, Shape.SMALL, SEED, 5, Set.of());

        for (Checker checker : Checker.all()) {
            assertThat(checker.violations(history))
                    .as("%s, with the history and logs in %s", checker.name(), dir)
                    .isEmpty();
        }
        assertThat(new Summary(history).shortfalls()).isEmpty();
        assertThat(history.all(Event.Injection.class)).anyMatch(it -> it.fault().kind() == Fault.Kind.SIGKILL);
    }
}
