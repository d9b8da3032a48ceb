package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Dsluice.seed=N} replays one history and prints all of it; {@code -Dsluice.histories=N} runs more. */
class SimulationTest {
    private static final Long SEED = Long.getLong("sluice.seed");
    private static final int HISTORIES = Integer.getInteger("sluice.histories", 2_000);

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void everyHistoryKeepsEveryPromiseAndConverges() {
        Tally tally = new Tally();
        if (SEED != null) {
            Simulation.INTACT.trace(SEED).forEach(System.out::println);
            Simulation.INTACT.run(SEED, tally);
            return;
        }
        for (long seed = 0; seed < HISTORIES; seed++) {
            Simulation.INTACT.run(seed, tally);
        }
        System.out.println(HISTORIES + " histories: " + tally);
        assertThat(Tally.Event.values())
                .allSatisfy(
                        event -> assertThat(tally.of(event)).as(event.name()).isPositive());
    }

    @Test
    void aSeedDecidesTheWholeHistory() {
        for (long seed = 0; seed < 10; seed++) {
            assertThat(Simulation.INTACT.trace(seed))
                    .as("seed " + seed)
                    .isEqualTo(Simulation.INTACT.trace(seed))
                    .isNotEqualTo(Simulation.INTACT.trace(seed + 1));
        }
    }
}
