package io.sluice.cli.client;

import io.sluice.proto.directory.ActorDescription;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sluice get}: one Actor, as the resolver knows it. */
@Command(
        name = "get",
        description = "Shows an Actor's UID, state, documents and the rules in force.",
        footer = {"%nExample:", "  sluice get shop/agent --json", "  sluice get shop/agent --at 2d"})
public final class GetCommand extends ReadingCommand {
    @Mixin
    private ActorArgument actor = new ActorArgument();

    @Mixin
    private AtOption at = new AtOption();

    @Override
    protected void run() {
        Instant time = at.time(spec.commandLine().getErr());
        try (Directory directory = openDirectory()) {
            ActorDescription present =
                    time == null ? directory.describe(actor.name()) : directory.requireAt(actor.name(), time);
            // A block is on the name, and worth showing even when no Actor has it.
            if (!present.hasBlock()) {
                Directory.require(actor.name(), present);
            }
            print(json ? ActorJson.of(present) : ActorText.describe(present));
        }
    }
}
