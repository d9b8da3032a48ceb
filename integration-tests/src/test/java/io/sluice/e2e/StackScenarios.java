package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The stack itself: what it prints, what it keeps, and how commands find it. */
abstract class StackScenarios {
    private final Dev dev;

    StackScenarios(Dev dev) {
        this.dev = dev;
    }

    @Test
    void thePrintedCommandsStartADownloadAndCutIt() throws Exception {
        assumeTrue(new ProcessBuilder("sh", "-c", "command -v curl").start().waitFor() == 0, "needs curl");
        String pasted = dev.output()
                .lines()
                .filter(line -> line.startsWith("  "))
                .collect(Collectors.joining("\n", "set -e\n", "\nwait $! || echo \"curl failed with $?\""));
        ProcessBuilder shell = Program.withSluiceEnvironment(new ProcessBuilder("sh", "-c", pasted), "");

        try (Program user = new Program(shell, dev.dir.resolve("shell.log"))) {
            int exitCode = user.awaitExit();

            assertThat(user.output()).containsSubsequence("created", "resumed", "line 1", "curl failed with");
            assertThat(user.output()).contains("Hello from demo/agent, a stand-in Actor");
            assertThat(exitCode).isZero();
        }
    }

    @Test
    void nothingLost() throws Exception {
        dev.runningActor("test/durable");
        dev.assertServed("test/durable");
        JsonNode before = dev.get("test/durable");
        String roots = Files.readString(dev.folder.roots());

        dev.stop();
        dev.sluice("get", "test/durable").failed(3, "no dev stack is running");
        dev.start();

        assertThat(Files.readString(dev.folder.roots())).isEqualTo(roots);
        dev.assertServed("test/durable");
        assertThat(dev.get("test/durable")).isEqualTo(before);
        // The origin has moved to another random port.
        dev.setSamplePolicy("test/durable");
        dev.assertGreeted(dev.clientOf("test/durable", dev.folder.roots()));
    }

    @Test
    void aSecondStackCannotTakeTheFolder() {
        try (Program second = dev.launch()) {
            assertThat(second.awaitExit()).isEqualTo(2);
            assertThat(second.output()).contains("another `sluice dev` is using");
        }
        assertThat(dev.admin().isReady()).isTrue();
    }

    @Test
    void aCommandNeverMixesTwoDeployments() {
        String nowhere = "--resolver=" + FreePorts.next();

        dev.sluice("get", "test/any", nowhere).failed(2, "give one or the other");
        Outcome.of(List.of("get", "test/any", nowhere, "--insecure")).failed(3, "cannot read from the resolver");
    }

    @Test
    void topicsChecksWhatDevCreated() {
        assertThat(dev.sluice("topics", "--check").succeeded()).contains("are ready");
        dev.sluice("topics", "--check", "--prefix", "absent").failed(1, "cannot run");
        assertThat(dev.sluice("topics", "--print").succeeded()).contains("sluice.effective", "cleanup.policy=compact");
    }
}
