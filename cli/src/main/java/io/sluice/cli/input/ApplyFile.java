package io.sluice.cli.input;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Labels;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.proto.substrate.EgressRule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the entries for {@code apply}: YAML documents, or JSON objects that each begin a line. */
public final class ApplyFile {
    /** Every entry is held in memory until all are known to be good. */
    private static final int MAX_SIZE = 64 * Source.MIB;

    private static final List<String> FIELDS = List.of("actor", "uid", "state", "worker", "policies");

    private ApplyFile() {}

    /** Returns every entry, in order, or throws for the first that is bad. */
    public static List<Intent> read(Source source) {
        List<Intent> intents = new ArrayList<>();
        Documents.forEach(source, readAsDocuments(source), MAX_SIZE, entry -> intents.add(intent(entry)));
        if (intents.isEmpty()) {
            throw source.fault("has no entries");
        }
        return intents;
    }

    /** Marks each line that opens an object as the start of a document, which turns JSON Lines into YAML. */
    private static String readAsDocuments(Source source) {
        StringBuilder yaml = new StringBuilder();
        Iterator<String> lines = source.readText(MAX_SIZE).lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            String line = lines.next();
            // The parser would buffer a whole token before any other limit saw it.
            if (line.length() > Documents.MAX_SIZE) {
                throw new InvalidInputException(
                        source.at(number), "is longer than the limit of " + Documents.MAX_SIZE / Source.MIB + " MiB");
            }
            yaml.append(line.startsWith("{") ? "--- " : "").append(line).append('\n');
        }
        return yaml.toString();
    }

    private static Intent intent(Value entry) {
        Map<String, Value> fields = entry.fields();
        fields.forEach((key, value) -> {
            if (!FIELDS.contains(key)) {
                throw value.unknownField(FIELDS);
            }
            // Most likely a template's variable was unset, and ignoring it would report a change that was not made.
            if (value.isBlank()) {
                throw value.fault("is empty; give it a value or leave it out");
            }
        });
        fields.values().removeIf(Value::isNull);

        ActorName actor = optional(fields.get("actor"), ActorName::parse);
        if (actor == null) {
            throw entry.fault("needs the field actor, written <atespace>/<name>");
        }
        ActorState state = optional(fields.get("state"), ApplyFile::state);
        Value worker = fields.get("worker");
        if (worker != null && (state == null || !state.isRunning())) {
            throw worker.fault("needs state: running");
        }
        Value policies = fields.get("policies");
        if (policies != null && state == ActorState.DELETED) {
            throw policies.fault("cannot go with state: deleted, which deletes them all");
        }

        Map<String, List<EgressRule>> put = new LinkedHashMap<>();
        Set<String> delete = new LinkedHashSet<>();
        if (policies != null) {
            policies.fields().forEach((name, document) -> {
                checkDocument(name, document);
                if (document.isNull()) {
                    delete.add(name);
                } else {
                    put.put(name, PolicyFile.rules(document, actor.atespace(), name));
                }
            });
        }
        Uid uid = optional(fields.get("uid"), Uid::new);
        String address = optional(worker, Function.identity());
        return new Intent(entry.place(), actor, Intent.Presence.EITHER, uid, state, address, put, delete);
    }

    private static void checkDocument(String name, Value document) {
        try {
            Labels.require("", name);
        } catch (InvalidInputException e) {
            throw document.fault("the name " + e.reason());
        }
        // A slip of indentation, or a file that was cut short, must not delete anything.
        if (document.isBlank()) {
            throw document.fault("is empty; give its rules, or write null to delete it");
        }
    }

    private static ActorState state(String text) {
        return Enums.getIfPresent(ActorState.class, Ascii.toUpperCase(text))
                .toJavaUtil()
                .orElseThrow(() -> new InvalidInputException(
                        "",
                        quote(text) + " must be one of " + Ascii.toLowerCase(Arrays.toString(ActorState.values()))));
    }

    private static <T> @Nullable T optional(@Nullable Value value, Function<String, T> parser) {
        return value == null ? null : value.parse(parser);
    }
}
