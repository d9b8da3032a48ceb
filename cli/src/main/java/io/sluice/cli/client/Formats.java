package io.sluice.cli.client;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.StringValue;
import com.google.protobuf.util.JsonFormat;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.pep.client.PolicyUpdate;
import io.sluice.proto.substrate.EgressRule;
import java.time.Instant;
import java.util.List;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Output for programs, in protobuf's JSON mapping. Each JSON value takes one line. */
final class Formats {
    private static final JsonFormat.Printer JSON = JsonFormat.printer().omittingInsignificantWhitespace();

    private Formats() {}

    static String policyJson(List<EgressRule> rules) {
        return "{\"rules\":" + rulesJson(rules) + "}";
    }

    static String policyYaml(List<EgressRule> rules) {
        Object policy = new Load(LoadSettings.builder().build()).loadFromString(policyJson(rules));
        DumpSettings style = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setSplitLines(false)
                .build();
        return new Dump(style).dumpToString(policy);
    }

    static String updateJson(Instant time, ActorIdentity actor, PolicyUpdate update) {
        Generation generation = update.generation();
        return "{\"time\":%s,\"actor\":%s,\"uid\":%s,\"generation\":%s,\"rules\":%s}"
                .formatted(
                        string(time),
                        string(actor.name()),
                        string(actor.uid()),
                        generation == null ? "null" : string(generation),
                        rulesJson(update.rules()));
    }

    private static String string(Object value) {
        return json(StringValue.of(value.toString()));
    }

    private static String rulesJson(List<EgressRule> rules) {
        return rules.stream().map(Formats::json).collect(joining(",", "[", "]"));
    }

    static String json(Message message) {
        try {
            return JSON.print(message);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("only a message that holds an Any can fail to print", e);
        }
    }
}
