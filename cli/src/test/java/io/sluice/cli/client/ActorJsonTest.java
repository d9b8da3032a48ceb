package io.sluice.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.util.JsonFormat;
import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorsResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ActorJsonTest {
    private static final List<Integer> NANOS = List.of(0, 120_000_000, 123_450_000, 1);

    /** Every field is set, so this also fails when the message gains one that is not printed. */
    @Test
    void printsWhatProtobufPrints() throws IOException {
        for (long seed : LongStream.range(0, 20).toArray()) {
            ActorDescription actor = (ActorDescription) filled(ActorDescription.newBuilder(), new Random(seed));

            assertThat(ActorJson.of(actor)).hasLineCount(1).doesNotContain("\033", "\u2028");
            assertThat(JsonParser.parseString(ActorJson.of(actor)))
                    .as("seed %d", seed)
                    .isEqualTo(JsonParser.parseString(JsonFormat.printer().print(actor)));
        }
    }

    @Test
    void statesZerosButNoRulesThatWereLeftOut() {
        assertThat(ActorJson.of(ActorDescription.getDefaultInstance()))
                .contains("\"partition\":0", "\"generation\":\"\"", "\"documents\":[]")
                .doesNotContain("effectiveRules", "rejection", "createTime");
    }

    @Test
    void passesOverFieldsThatALaterReleaseAdds() {
        UnknownFieldSet added = UnknownFieldSet.newBuilder()
                .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                .build();
        ActorDescription.Builder actor = ActorDescription.newBuilder().setDenial("too large");
        actor.getLifecycleBuilder().setState("RUNNING");
        String without = ActorJson.of(actor.build());

        actor.setUnknownFields(added).getLifecycleBuilder().setUnknownFields(added);

        assertThat(ActorJson.of(actor.build())).isEqualTo(without);
    }

    @Test
    void aFieldOutOfOrderFailsRatherThanPassForAbsent() {
        ByteString uid = ActorDescription.newBuilder().setUid("u").build().toByteString();
        ByteString name = ActorDescription.newBuilder().setName("n").build().toByteString();
        // Its one field has the number and the wire type of a page's.
        byte[] page = BytesValue.of(uid.concat(name)).toByteArray();

        assertThatThrownBy(() -> ActorJson.ofPage(page)).hasRootCauseMessage("field 2 is out of order");
    }

    @Test
    void theOrderOfTheBytesIsThatOfTheNames() {
        DescribeActorsResponse.Builder page = DescribeActorsResponse.newBuilder();
        for (String name : List.of("a/b", "a/b-c", "a/b0", "a-b/a", "a0/a")) {
            ActorName parsed = ActorName.parse(name);
            page.addActorsBuilder().setAtespace(parsed.atespace()).setName(parsed.name());
        }

        assertThat(ActorJson.ofPage(page.build().toByteArray())).hasSize(5).isSortedAccordingTo(Arrays::compare);
    }

    private static Message filled(Message.Builder message, Random random) {
        if (message instanceof Timestamp.Builder time) {
            return time.setSeconds(random.nextInt(Integer.MAX_VALUE))
                    .setNanos(NANOS.get(random.nextInt(NANOS.size())))
                    .build();
        }
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.isRepeated()) {
                message.addRepeatedField(field, value(message, field, random));
                message.addRepeatedField(field, value(message, field, random));
            } else {
                message.setField(field, value(message, field, random));
            }
        }
        return message.build();
    }

    private static Object value(Message.Builder parent, FieldDescriptor field, Random random) {
        return switch (field.getJavaType()) {
            case MESSAGE -> filled(parent.newBuilderForField(field), random);
            case STRING -> "\"😀é\\\n\033\u2028<" + random.nextInt();
            case INT -> 1 + random.nextInt(65_535);
            case LONG -> random.nextLong();
            case BOOLEAN -> true;
            default -> throw new AssertionError("no value for " + field.getFullName());
        };
    }
}
