package io.sluice.e2e;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands, as a user runs them against {@code sluice dev}. The scenarios are nested here, because test classes are
 * spread over several JVMs and each would start a stack.
 */
class DevStackTest {
    private static Dev dev;

    @BeforeAll
    static void start(@TempDir Path dir) {
        dev = new Dev(dir);
        dev.start();
    }

    @AfterAll
    static void stop() {
        dev.close();
    }

    @Nested
    class Stack extends StackScenarios {
        Stack() {
            super(DevStackTest.dev);
        }
    }

    @Nested
    class Policies extends PolicyScenarios {
        Policies() {
            super(DevStackTest.dev);
        }
    }

    @Nested
    class BadInput extends BadInputScenarios {
        BadInput() {
            super(DevStackTest.dev);
        }
    }

    @Nested
    class Blocks extends BlockScenarios {
        Blocks() {
            super(DevStackTest.dev);
        }
    }

    @Nested
    class Ingress extends IngressScenarios {
        Ingress() {
            super(DevStackTest.dev);
        }
    }

    @Nested
    class Metrics extends MetricScenarios {
        Metrics() {
            super(DevStackTest.dev);
        }
    }
}
