package io.sluice.cli.explain;

import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.sluice.cli.client.Json;
import io.sluice.cli.explain.Explanation.Matched;
import io.sluice.cli.explain.Explanation.Nearest;

/** An explanation for programs, on one line. Every field is always there, as null or empty if need be. */
final class ExplanationJson {
    private ExplanationJson() {}

    static String of(Explanation explanation) {
        Matched matched = explanation.matched();
        Nearest nearest = explanation.nearest();
        JsonObject json = new JsonObject();
        json.addProperty("actor", explanation.actor().toString());
        json.addProperty("url", explanation.target().toString());
        json.addProperty("allowed", explanation.allowed());
        json.addProperty("generation", explanation.generation());
        json.add("reasons", Json.array(explanation.reasons(), reason -> coded(reason.code(), reason.detail())));
        json.add("rule", matched == null ? JsonNull.INSTANCE : matched(matched));
        json.add("nearest", nearest == null ? JsonNull.INSTANCE : nearest(nearest));
        json.add("notes", Json.array(explanation.notes(), JsonPrimitive::new));
        return json.toString();
    }

    private static JsonObject matched(Matched matched) {
        JsonObject json = rule(matched.rule());
        json.addProperty("kind", matched.kind().field());
        json.add("effects", Json.array(matched.effects(), ExplanationJson::effect));
        return json;
    }

    private static JsonObject effect(Explanation.Effect effect) {
        JsonObject json = new JsonObject();
        json.addProperty("header", effect.header());
        json.addProperty("source", effect.source());
        return json;
    }

    private static JsonObject nearest(Nearest nearest) {
        JsonObject json = rule(nearest.rule());
        json.add("misses", Json.array(nearest.misses(), miss -> coded(miss.gap(), miss.detail())));
        return json;
    }

    private static JsonObject rule(PolicyRule rule) {
        JsonObject json = new JsonObject();
        json.addProperty("index", rule.index());
        json.addProperty("document", rule.document());
        json.addProperty("shared", rule.shared());
        json.addProperty("indexInDocument", rule.indexInDocument());
        json.addProperty("text", rule.text());
        return json;
    }

    private static JsonObject coded(Enum<?> code, String detail) {
        JsonObject json = new JsonObject();
        json.addProperty("code", Json.name(code));
        json.addProperty("detail", detail);
        return json;
    }
}
