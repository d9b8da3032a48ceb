package io.sluice.cli.client;

import io.sluice.cli.input.Intent;
import io.sluice.events.Mutation;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that publishes mutations. */
abstract class WritingCommand extends ClientCommand {
    @Option(names = "--no-wait", description = "Return once Kafka has the change, without waiting for an edge.")
    boolean noWait;

    final Delivery delivery() {
        return new Delivery(deployment, timeout, !noWait, spec.commandLine().getErr());
    }

    /** Returns the mutations that were needed. */
    final List<Mutation> deliver(List<Intent> intents) {
        return delivery().deliver(intents);
    }

    /** Carries out one intent, and says that {@code subject} was {@code changed}, or did not need to be. */
    final void deliver(Intent intent, String subject, String changed) {
        print(subject + " " + (deliver(List.of(intent)).isEmpty() ? "unchanged" : changed));
    }
}
