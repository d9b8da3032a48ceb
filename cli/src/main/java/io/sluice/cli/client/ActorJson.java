package io.sluice.cli.client;

import com.google.common.io.CharStreams;
import com.google.gson.stream.JsonWriter;
import com.google.protobuf.Timestamp;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.BlockDescription;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.LifecycleDescription;
import io.sluice.proto.directory.RejectionDescription;
import io.sluice.proto.substrate.EgressRule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;

/**
 * An Actor's description in protobuf's JSON mapping, on one line. It states zeros and empty lists too, but not absent
 * rules: a listing leaves all rules out.
 *
 * <p>Protobuf's own printer works by reflection, and takes 3 s over a list of 100,000. A test holds the two equal.
 */
final class ActorJson {
    private static final int USUAL_LENGTH = 1024;

    private final StringBuilder text = new StringBuilder(USUAL_LENGTH);
    private final JsonWriter json = new JsonWriter(CharStreams.asWriter(text));

    private ActorJson() {}

    static String of(ActorDescription actor) {
        ActorJson writer = new ActorJson();
        try {
            writer.actor(actor);
        } catch (IOException e) {
            throw new UncheckedIOException("a StringBuilder cannot fail", e);
        }
        return writer.text.toString();
    }

    private void actor(ActorDescription actor) throws IOException {
        json.beginObject();
        json.name("atespace").value(actor.getAtespace());
        json.name("name").value(actor.getName());
        json.name("uid").value(actor.getUid());
        time("createTime", actor.hasCreateTime(), actor.getCreateTime());
        if (actor.hasLifecycle()) {
            lifecycle(actor.getLifecycle());
        }
        documents("documents", actor.getDocumentsList());
        json.name("source").value(actor.getSource());
        json.name("author").value(actor.getAuthor());
        time("updateTime", actor.hasUpdateTime(), actor.getUpdateTime());
        json.name("generation").value(actor.getGeneration());
        rules("effectiveRules", actor.getEffectiveRulesList());
        if (actor.hasRejection()) {
            rejection(actor.getRejection());
        }
        json.name("partition").value(actor.getPartition());
        int64("position", actor.getPosition());
        strings("deadUids", actor.getDeadUidsList());
        time("doubtTime", actor.hasDoubtTime(), actor.getDoubtTime());
        if (actor.hasBlock()) {
            block(actor.getBlock());
        }
        documents("sharedDocuments", actor.getSharedDocumentsList());
        json.name("sharedPending").value(actor.getSharedPending());
        json.name("denial").value(actor.getDenial());
        json.endObject();
    }

    private void lifecycle(LifecycleDescription lifecycle) throws IOException {
        json.name("lifecycle").beginObject();
        int64("version", lifecycle.getVersion());
        json.name("state").value(lifecycle.getState());
        json.name("workerAddress").value(lifecycle.getWorkerAddress());
        json.name("workerSpiffeId").value(lifecycle.getWorkerSpiffeId());
        int64("run", lifecycle.getRun());
        json.endObject();
    }

    private void documents(String name, List<DocumentDescription> documents) throws IOException {
        json.name(name).beginArray();
        for (DocumentDescription document : documents) {
            json.beginObject();
            json.name("name").value(document.getName());
            json.name("uid").value(document.getUid());
            time("createTime", document.hasCreateTime(), document.getCreateTime());
            int64("version", document.getVersion());
            json.name("deleted").value(document.getDeleted());
            rules("rules", document.getRulesList());
            json.endObject();
        }
        json.endArray();
    }

    private void rejection(RejectionDescription rejection) throws IOException {
        json.name("rejection").beginObject();
        json.name("reason").value(rejection.getReason());
        int64("offset", rejection.getOffset());
        time("logTime", rejection.hasLogTime(), rejection.getLogTime());
        json.name("lifecycleSpoiled").value(rejection.getLifecycleSpoiled());
        strings("spoiledDocuments", rejection.getSpoiledDocumentsList());
        json.endObject();
    }

    private void block(BlockDescription block) throws IOException {
        json.name("block").beginObject();
        json.name("author").value(block.getAuthor());
        time("logTime", block.hasLogTime(), block.getLogTime());
        json.endObject();
    }

    private void rules(String name, List<EgressRule> rules) throws IOException {
        if (!rules.isEmpty()) {
            json.name(name).jsonValue(Formats.rulesJson(rules));
        }
    }

    private void strings(String name, List<String> values) throws IOException {
        json.name(name).beginArray();
        for (String value : values) {
            json.value(value);
        }
        json.endArray();
    }

    /** The mapping quotes these, because a JSON number cannot hold them all. */
    private void int64(String name, long value) throws IOException {
        json.name(name).value(Long.toString(value));
    }

    private void time(String name, boolean present, Timestamp time) throws IOException {
        if (present) {
            json.name(name)
                    .value(Instant.ofEpochSecond(time.getSeconds(), time.getNanos())
                            .toString());
        }
    }
}
