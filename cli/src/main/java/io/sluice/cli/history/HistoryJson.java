package io.sluice.cli.history;

import com.google.gson.JsonObject;
import io.sluice.cli.client.Json;
import io.sluice.cli.history.History.Entry;
import java.util.Objects;

/** A history for programs, on one line. */
final class HistoryJson {
    private HistoryJson() {}

    static String of(History history) {
        History.Gap gap = history.gap();
        JsonObject json = new JsonObject();
        json.add("entries", Json.array(history.entries(), HistoryJson::entry));
        json.addProperty("earlier", history.earlier());
        json.addProperty("gap", gap == null ? null : Json.name(gap));
        return json.toString();
    }

    private static JsonObject entry(Entry entry) {
        JsonObject json = new JsonObject();
        json.addProperty("logTime", entry.logTime().toString());
        json.addProperty("madeTime", Objects.toString(entry.madeTime(), null));
        json.addProperty("source", entry.source());
        json.addProperty("author", entry.author());
        json.addProperty("partition", entry.partition());
        // As protobuf's mapping, and so `get`, prints a 64-bit number.
        json.addProperty("offset", Long.toString(entry.offset()));
        json.addProperty("shared", entry.shared());
        json.addProperty("summary", entry.summary());
        json.addProperty("rejection", entry.rejection());
        json.add("difference", Json.array(entry.difference(), HistoryJson::line));
        return json;
    }

    private static JsonObject line(Line line) {
        JsonObject json = new JsonObject();
        json.addProperty("mark", Json.name(line.mark()));
        json.addProperty("text", line.text());
        return json;
    }
}
