package io.sluice.cli.client;

import io.sluice.proto.directory.ListActorsRequest;
import java.util.List;
import picocli.CommandLine.Command;

/** {@code sluice rejected}: the Actors that a bad record has left without access. */
@Command(
        name = "rejected",
        description = "Lists the rejected records that still deny an Actor, and how to mend each.",
        footer = {"%nExample:", "  sluice rejected --json"})
public final class RejectedCommand extends ReadingCommand {
    private static final String ADVICE =
            "\nOr have the Actor's own producer publish those parts again, corrected, at higher versions.";

    @Override
    protected void run() {
        ListActorsRequest request =
                ListActorsRequest.newBuilder().setRejectedOnly(true).build();
        try (Directory directory = openDirectory()) {
            if (json) {
                printArray(directory.list(request, ActorJson::of));
            } else {
                List<String> repairs = directory.list(request, ActorText::repair);
                print(repairs.isEmpty() ? "No rejection is unresolved." : String.join("\n", repairs) + ADVICE);
            }
        }
    }
}
