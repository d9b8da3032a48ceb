package io.sluice.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.JsonFormat;
import io.sluice.proto.directory.ActorDescription;
import java.io.IOException;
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

            assertThat(ActorJson.of(actor)).hasLineCount(1).doesNotContain("\033");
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
            case STRING -> "\"é\\\n\033<" + random.nextInt();
            case INT -> 1 + random.nextInt(65_535);
            case LONG -> random.nextLong();
            case BOOLEAN -> true;
            default -> throw new AssertionError("no value for " + field.getFullName());
        };
    }
}
