package io.sluice.cli.console;

import static java.util.Comparator.comparing;

import com.google.common.base.Ascii;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Labels;
import io.sluice.cli.client.Directory;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ListActorsRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One search for Actors by part of a name. What comes before a slash is a whole atespace. The resolver has no index for
 * the rest, so a search gives up early rather than read a million Actors. Confined to its request's thread.
 */
final class ActorSearch {
    static final int MAX_MATCHES = 100;
    static final int MAX_READ = 50_000;

    private final Directory directory;
    private final String query;
    private final @Nullable String atespace;
    private final String part;
    private final List<SearchPage.Row> matches = new ArrayList<>();
    private int read;

    ActorSearch(Directory directory, String query) {
        this.directory = directory;
        this.query = query;
        String text = Ascii.toLowerCase(query);
        int slash = text.indexOf('/');
        atespace = slash < 0 ? null : text.substring(0, slash);
        part = text.substring(slash + 1);
    }

    /** The name that the query spells out, if the resolver knows it. This takes one lookup at any size. */
    @Nullable
    ActorName exact() {
        if (atespace == null || !Labels.isLabel(atespace) || !Labels.isLabel(part)) {
            return null;
        }
        ActorName name = new ActorName(atespace, part);
        return directory.describe(name).getName().isEmpty() ? null : name;
    }

    SearchPage matches() {
        if (atespace != null && !Labels.isLabel(atespace)) {
            return new SearchPage(query, List.of(), false, "");
        }
        boolean whole = directory.scan(
                ListActorsRequest.newBuilder()
                        .setAtespace(atespace == null ? "" : atespace)
                        .build(),
                this::consider);
        matches.sort(comparing(SearchPage.Row::name));
        return new SearchPage(query, List.copyOf(matches), !whole, "");
    }

    /** Returns false, without taking the Actor, once a limit is reached. */
    private boolean consider(ActorDescription actor) {
        if (matches.size() == MAX_MATCHES || ++read > MAX_READ) {
            return false;
        }
        if (actor.getName().contains(part)
                || (atespace == null && actor.getAtespace().contains(part))) {
            matches.add(SearchPage.Row.of(actor));
        }
        return true;
    }
}
