package io.sluice.cli.client;

import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ListActorsRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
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
        try (Directory directory = openDirectory()) {
            if (json) {
                printArray(list(directory, ActorJson::of, ActorJson::of));
            } else {
                List<String> repairs = list(directory, RejectedCommand::repairAtespace, ActorText::repair);
                print(repairs.isEmpty() ? "No rejection is unresolved." : String.join("\n", repairs) + ADVICE);
            }
        }
    }

    private static List<String> list(
            Directory directory,
            Function<ActorDescription, String> atespaceForm,
            Function<ActorDescription, String> actorForm) {
        ListActorsRequest actors =
                ListActorsRequest.newBuilder().setRejectedOnly(true).build();
        ListActorsRequest atespaces =
                actors.toBuilder().setRejectedAtespaces(true).build();
        List<String> all = new ArrayList<>(directory.list(atespaces, atespaceForm));
        all.addAll(directory.list(actors, actorForm));
        return all;
    }

    private static String repairAtespace(ActorDescription shared) {
        return ActorText.columns(List.of(
                List.of("Atespace", shared.getAtespace()),
                List.of("Denied", "all of its Actors, as " + ActorText.sharedRejection(shared.getRejection())),
                List.of("To mend", "sluice policy set --atespace " + shared.getAtespace() + " --name DOC -f FILE")));
    }
}
