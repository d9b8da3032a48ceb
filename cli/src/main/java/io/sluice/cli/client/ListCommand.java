package io.sluice.cli.client;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.sluice.api.name.Labels;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ListActorsRequest;
import java.util.ArrayList;
import java.util.List;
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
    void run() {
        ListActorsRequest request = ListActorsRequest.newBuilder()
                .setAtespace(atespace == null ? "" : Labels.require("atespace", atespace))
                .build();
        // Nothing is printed until all have arrived, so part of a list never passes for the whole.
        List<ActorDescription> actors = new ArrayList<>();
        try (Directory directory = openDirectory()) {
            directory.list(request, actors::add);
        }
        actors.sort(comparing(ActorDescription::getAtespace).thenComparing(ActorDescription::getName));
        print(
                json
                        ? actors.stream().map(Formats::actorJson).collect(joining(",\n", "[", "]"))
                        : ActorText.table(actors));
    }
}
