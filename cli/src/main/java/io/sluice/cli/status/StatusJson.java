package io.sluice.cli.status;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.sluice.cli.client.Json;
import io.sluice.cli.status.ActorStatus.Holder;
import java.time.Duration;

/** Status for programs, on one line. The fields are spelt out here, so that renaming a record's cannot change them. */
final class StatusJson {
    private StatusJson() {}

    static String of(PipelineStatus status) {
        JsonObject json = new JsonObject();
        json.addProperty("time", status.time().toString());
        json.addProperty("stalled", status.stalled().map(Stage::name).orElse(null));
        json.add("stages", Json.array(status.stages(), StatusJson::stage));
        json.add("gateways", Json.array(status.gateways(), StatusJson::gateway));
        json.addProperty("omittedGateways", status.omittedGateways());
        return json.toString();
    }

    static String of(ActorStatus status) {
        JsonObject json = new JsonObject();
        json.addProperty("actor", status.actor().toString());
        json.addProperty("uid", status.uid());
        json.addProperty("generation", status.generation());
        json.add("gateways", Json.array(status.holders(), StatusJson::holder));
        json.addProperty("omittedGateways", status.omittedHolders());
        json.add("problems", Json.array(status.problems(), JsonPrimitive::new));
        return json.toString();
    }

    private static JsonObject stage(Stage stage) {
        Duration age = stage.age();
        JsonObject json = new JsonObject();
        json.addProperty("kind", Json.name(stage.kind()));
        json.addProperty("name", stage.name());
        json.addProperty("health", Json.name(stage.health()));
        json.addProperty("lag", stage.lag());
        json.addProperty("ageMillis", age == null ? null : Long.valueOf(age.toMillis()));
        json.addProperty("detail", stage.detail());
        return json;
    }

    private static JsonObject gateway(Gateway gateway) {
        JsonObject json = client(gateway.node(), gateway.identity(), gateway.edge());
        json.addProperty("names", gateway.names());
        json.addProperty("unanswered", gateway.unanswered());
        json.addProperty("nacked", gateway.nacked());
        json.addProperty("silentMillis", gateway.silence().toMillis());
        json.add("nacks", Json.array(gateway.nacks(), StatusJson::nack));
        return json;
    }

    private static JsonObject nack(Gateway.Nack nack) {
        JsonObject json = new JsonObject();
        json.addProperty("name", nack.name());
        json.addProperty("version", nack.version());
        json.addProperty("message", nack.message());
        return json;
    }

    private static JsonObject holder(Holder holder) {
        JsonObject json = client(holder.node(), holder.identity(), holder.edge());
        json.addProperty("uid", holder.uid());
        json.addProperty("state", Json.name(holder.state()));
        json.addProperty("sent", holder.sent());
        json.addProperty("acknowledged", holder.acknowledged());
        json.addProperty("message", holder.message());
        return json;
    }

    private static JsonObject client(String node, String identity, String edge) {
        JsonObject json = new JsonObject();
        json.addProperty("node", node);
        json.addProperty("identity", identity);
        json.addProperty("edge", edge);
        return json;
    }
}
