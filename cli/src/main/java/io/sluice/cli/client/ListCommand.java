package io.sluice.cli.client;

import io.sluice.api.name.Labels;
import io.sluice.proto.directory.ListActorsRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code sluice list}: the Actors of one atespace or of all. */
@Command(
        name = "list",
        description = "Lists Actors by name.",
        footer = {"%nExample:", "  sluice list shop"})
public final class ListCommand extends ReadingCommand {
    @Parameters(arity = "0..1", paramLabel = "ATESPACE", description = "Only this atespace (default: all).")
    private @Nullable String atespace;

    @Override
    protected void run() {
        ListActorsRequest request = ListActorsRequest.newBuilder()
                .setAtespace(atespace == null ? "" : Labels.require("atespace", atespace))
                .setBrief(!json)
                .build();
        try (Directory directory = openDirectory()) {
            if (json) {
                printArray(directory.listJson(request));
            } else {
                print(ActorText.table(directory.list(request, ActorText::row)));
            }
        }
    }
}
