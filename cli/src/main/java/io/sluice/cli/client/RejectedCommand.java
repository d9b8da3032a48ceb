package io.sluice.cli.client;

import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ListActorsRequest;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/** {@code sluice rejected}: the atespaces and Actors that a bad record has left without access. */
@Command(
        name = "rejected",
        description = "Lists the rejected records that still deny an atespace or an Actor, and how to mend each.",
        footer = {"%nExample:", "  sluice rejected --json"})
public final class RejectedCommand extends ReadingCommand {
    private static final String ADVICE =
            "\nOr have their own producer publish those parts again, corrected, at higher versions.";

    @Override
    protected void run() {
        ListActorsRequest actors =
                ListActorsRequest.newBuilder().setRejectedOnly(true).build();
        ListActorsRequest atespaces =
                actors.toBuilder().setRejectedAtespaces(true).build();
        try (Directory directory = openDirectory()) {
            if (json) {
                List<byte[]> all = new ArrayList<>(directory.listJson(atespaces));
                all.addAll(directory.listJson(actors));
                printArray(all);
            } else {
                List<String> repairs = new ArrayList<>(directory.list(atespaces, RejectedCommand::repairAtespace));
                repairs.addAll(directory.list(actors, ActorText::repair));
                print(repairs.isEmpty() ? "No rejection is unresolved." : String.join("\n", repairs) + ADVICE);
            }
        }
    }

    private static String repairAtespace(ActorDescription shared) {
        return ActorText.columns(List.of(
                List.of("Atespace", shared.getAtespace()),
                List.of("Denied", "all of its Actors, as " + ActorText.sharedRejection(shared.getRejection())),
                List.of("To mend", "sluice policy set --atespace " + shared.getAtespace() + " --name DOC -f FILE")));
    }
}
