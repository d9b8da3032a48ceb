package io.sluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** How a command ended, and what it printed. */
public record Outcome(int exitCode, String out, String err) {
    /** Runs {@code sluice} with these arguments in this JVM. */
    public static Outcome of(List<String> arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments.toArray(String[]::new));
        return new Outcome(exitCode, out.toString(), err.toString());
    }

    /** The output of a command that must have succeeded quietly. */
    public String succeeded() {
        assertThat(err).isEmpty();
        assertThat(exitCode).isZero();
        return out;
    }

    /** Checks for the exit code, and for one line of error that holds each of {@code causes}. */
    public void failed(int expectedCode, String... causes) {
        assertThat(err).startsWith("sluice: ").contains(causes).hasLineCount(1);
        assertThat(exitCode).as(err).isEqualTo(expectedCode);
    }
}
