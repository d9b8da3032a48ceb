package io.sluice.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.StandardOutput;
import io.sluice.cli.flags.ClientFlags;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What every command here has: a deployment to talk to, and a limit on waiting for it. */
public abstract class ClientCommand implements Callable<Integer> {
    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_TIMEOUT:-10s}",
            description = "How long to wait for each step (default: 10s).")
    protected Duration timeout = Duration.ZERO;

    @Mixin
    protected ClientFlags deployment = new ClientFlags();

    @Spec
    protected CommandSpec spec = CommandSpec.create();

    /** Every outcome but success is an exception. */
    protected abstract void run() throws Exception;

    @Override
    public final Integer call() throws Exception {
        run();
        return ExitCode.OK;
    }

    protected final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    /** Prints whole lines, and flushes them. */
    protected final void print(String lines) {
        StandardOutput.printEncoded(out(), List.of((lines.endsWith("\n") ? lines : lines + "\n").getBytes(UTF_8)));
    }

    protected final Directory openDirectory() {
        return new Directory(deployment.resolvers(), deployment.transport(), timeout);
    }
}
