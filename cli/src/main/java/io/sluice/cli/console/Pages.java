package io.sluice.cli.console;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.cli.CommandException;
import io.sluice.cli.client.Directory;
import io.sluice.cli.history.Histories;
import io.sluice.cli.status.Survey;
import io.sluice.proto.directory.ActorDescription;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** Finds the page at an address, and gathers what it shows. A stage that fails costs only its part of a page. */
final class Pages {
    private static final String ACTORS = "/actors/";
    private static final int HISTORY_ENTRIES = 20;
    private static final int MAX_CACHED_HISTORIES = 8;

    private final Site site;
    private final Survey survey;
    private final Directory directory;

    /** However many browsers watch, the deployment is surveyed at most once a second. */
    private final Cache<String, PipelinePage> pipeline =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(1)).build();

    /** A history costs the resolver a read of the log. A change makes a new key, so only idle records wait to show. */
    private final Cache<Revision, HistoryView> histories = Caffeine.newBuilder()
            .maximumSize(MAX_CACHED_HISTORIES)
            .expireAfterWrite(Duration.ofSeconds(15))
            .build();

    private record Revision(ActorName name, ActorDescription description) {}

    record Missing(String title, String detail) implements Site.Page {
        @Override
        public String template() {
            return "missing";
        }
    }

    Pages(Site site, Survey survey, Directory directory) {
        this.site = site;
        this.survey = survey;
        this.directory = directory;
    }

    static String pathOf(ActorName actor) {
        return ACTORS + actor;
    }

    Response at(URI uri) {
        String path = uri.getPath();
        if (path.equals("/")) {
            return site.render(HTTP_OK, pipeline.get(path, _ -> PipelinePage.of(survey.pipeline())));
        }
        if (path.equals("/actors")) {
            return search(parameter(uri, "q"));
        }
        if (!path.startsWith(ACTORS)) {
            return site.render(HTTP_NOT_FOUND, new Missing("No such page", "The console has nothing at this address."));
        }
        ActorName name;
        try {
            name = ActorName.parse(path.substring(ACTORS.length()));
        } catch (InvalidInputException e) {
            return site.render(HTTP_NOT_FOUND, new Missing("Not an Actor's name", String.valueOf(e.getMessage())));
        }
        return site.render(HTTP_OK, actor(name, parameter(uri, "url")));
    }

    private Response search(String query) {
        ActorSearch search = new ActorSearch(directory, query);
        try {
            ActorName exact = search.exact();
            return exact != null ? Response.redirect(pathOf(exact)) : site.render(HTTP_OK, search.matches());
        } catch (CommandException e) {
            return site.render(HTTP_OK, SearchPage.failed(query, String.valueOf(e.getMessage())));
        }
    }

    private ActorPage actor(ActorName name, String url) {
        ActorDescription description;
        try {
            description = directory.describe(name);
        } catch (CommandException e) {
            return ActorPage.withoutResolver(
                    name, url, String.valueOf(e.getMessage()), DeliveryView.of(survey.actor(name)));
        }
        return ActorPage.of(name, description, url, DeliveryView.of(survey.actor(name)), history(name, description));
    }

    private HistoryView history(ActorName name, ActorDescription description) {
        try {
            return histories.get(
                    new Revision(name, description),
                    _ -> HistoryView.of(Histories.of(directory, name, HISTORY_ENTRIES)));
        } catch (CommandException e) {
            return HistoryView.failed(String.valueOf(e.getMessage()));
        }
    }

    private static String parameter(URI uri, String name) {
        return new QueryStringDecoder(uri)
                .parameters()
                .getOrDefault(name, List.of(""))
                .getFirst()
                .strip();
    }
}
