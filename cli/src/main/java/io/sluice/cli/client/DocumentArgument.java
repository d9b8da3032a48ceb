package io.sluice.cli.client;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.Labels;
import io.sluice.cli.CommandException;
import io.sluice.events.DocumentChange;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The policy document that a command is about: one of an Actor's own, or one that an atespace shares. */
final class DocumentArgument {
    @Parameters(index = "0", arity = "0..1", paramLabel = "ATESPACE/NAME", description = "The Actor.")
    private @Nullable ActorName actor;

    @Option(
            names = "--atespace",
            paramLabel = "ATESPACE",
            description = "In place of an Actor: a document that all of this atespace's Actors share.")
    private @Nullable String atespace;

    @Option(names = "--name", paramLabel = "DOC", description = "The document's name (default: default).")
    private String name = DocumentChange.DEFAULT_NAME;

    /** Null for a shared document. */
    @Nullable
    ActorName actor() {
        return actor;
    }

    /** Refuses a command line that names both owners or neither. */
    String atespace() {
        if (actor != null && atespace == null) {
            return actor.atespace();
        }
        if (actor == null && atespace != null) {
            return Labels.require("--atespace", atespace);
        }
        throw CommandException.badInput("give either ATESPACE/NAME for an Actor's own document,"
                + " or --atespace for a shared one" + (actor == null ? "" : ", and not both"));
    }

    String name() {
        return Labels.require("--name", name);
    }

    String subject() {
        return actor == null ? "shared policy " + name + " of atespace " + atespace : "policy " + name + " of " + actor;
    }
}
