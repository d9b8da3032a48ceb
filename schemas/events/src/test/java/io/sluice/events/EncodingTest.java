package io.sluice.events;

import static io.sluice.events.Samples.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.common.primitives.Bytes;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.UnknownFieldSet;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.proto.substrate.EgressRule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds our reader and writer against Avro's generic ones, which stand for producers of other makes and releases. */
@Timeout(30)
class EncodingTest {
    private static final Schema OURS = MutationSchemas.actorMutation();
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void avroReadsWhatWeWriteAndWritesTheSameBytes() throws IOException {
        GenericRecord read = asRecord(OURS);

        assertThat(read.get("uid").toString()).isEqualTo("u1");
        assertThat(read.get("created_at")).isEqualTo(1_772_359_200_123_456L);
        assertThat(at(read, "lifecycle").get("state").toString()).isEqualTo("RUNNING");
        assertThat(at(read, "documents", "rules", "http", "ports").get("numbers"))
                .isEqualTo(List.of(80, 8080));
        assertThat(write(read)).isEqualTo(MutationWriter.encode(FULL));
        assertThat(decode(OURS, write(read))).isEqualTo(FULL);
    }

    @Test
    void theDocumentedExampleHasTheDocumentedBytes() throws IOException {
        Mutation suspend = new Mutation(
                ActorIdentity.parse("a/b/u"),
                Instant.EPOCH.plusNanos(1000),
                new Lifecycle(2, ActorState.SUSPENDED, null),
                List.of(),
                new Provenance("s", "", Instant.EPOCH.plusNanos(3000)));

        String bytes = HexFormat.ofDelimiter(" ").formatHex(WireFormat.frame(7, MutationWriter.encode(suspend)));

        assertThat(bytes).isEqualTo("00 00 00 00 07 02 61 02 62 02 75 02 02 04 06 00 00 02 73 00 06");
        assertThat(Files.readAllLines(Path.of("../../docs/producers.md"))).contains(bytes);
    }

    @ParameterizedTest
    @EnumSource(ActorState.class)
    void everyStateSurvivesTheRoundTrip(ActorState state) {
        Mutation mutation = Samples.mutation(new Lifecycle(Long.MAX_VALUE, state, null));

        assertThat(decode(OURS, MutationWriter.encode(mutation))).isEqualTo(mutation);
    }

    @Test
    void theRuleRecordsMirrorTheProtobufMessages() throws IOException {
        assertMirrors(at(asRecord(OURS), "documents", "rules").getSchema(), EgressRule.getDescriptor());
    }

    @Test
    void fieldsMayComeInAnyOrderAndArraysInSizedBlocks() throws IOException {
        var tree = JSON.readTree(OURS.toString());
        ArrayNode fields = (ArrayNode) tree.get("fields");
        fields.add(fields.remove(0));
        Schema reordered = new Schema.Parser().parse(tree.toString());
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Encoder blocks = EncoderFactory.get().blockingBinaryEncoder(body, null);
        new GenericDatumWriter<>(reordered).write(asRecord(reordered), blocks);
        blocks.flush();

        assertThat(decode(reordered, body.toByteArray())).isEqualTo(FULL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ActorMutation", "Lifecycle", "Worker", "DocumentChange", "Provenance"})
    void aNewFieldOutsideTheRulesIsSkipped(String record) throws IOException {
        Schema newer = withField(record, """
                {"name": "extra", "default": {"k": [{"f": 1.5, "d": 2.5, "b": true, "x": "ab", "u": null}]},
                 "type": {"type": "map", "values": {"type": "array", "items": {"type": "record", "name": "X", "fields": [
                   {"name": "f", "type": "float"}, {"name": "d", "type": "double"}, {"name": "b", "type": "boolean"},
                   {"name": "x", "type": {"type": "fixed", "name": "F", "size": 2}},
                   {"name": "u", "type": ["null", "long"]}]}}}}""");

        assertThat(decode(newer, write(asRecord(newer)))).isEqualTo(FULL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "EgressRule",
                "HttpRule",
                "HttpsRule",
                "TlsPassthroughRule",
                "Ports",
                "AllPorts",
                "HttpRuleEffects",
                "CredentialHeader",
                "ActorJwtSource"
            })
    void aNewFieldInsideARuleSpoilsItsDocumentUnlessItIsNull(String record) throws IOException {
        Schema unused = withField(record, "{\"name\": \"only\", \"type\": [\"null\", \"string\"], \"default\": null}");
        Schema used = withField(record, "{\"name\": \"only\", \"type\": \"string\", \"default\": \"/public\"}");
        assertThat(decode(unused, write(asRecord(unused)))).isEqualTo(FULL);

        Mutation narrowed = decode(used, write(asRecord(used)));

        assertThat(narrowed.lifecycle()).isEqualTo(FULL.lifecycle());
        assertThatThrownBy(() -> Mutations.validateDocument(narrowed.documents().get(0)))
                .hasMessageContaining("does not know");
    }

    @Test
    void aRuleWithAnUnknownFieldIsNotWrittenWithoutIt() {
        EgressRule rule = Samples.RULES.get(0).toBuilder()
                .setUnknownFields(
                        UnknownFieldSet.newBuilder().mergeVarintField(9, 1).build())
                .build();

        assertThatThrownBy(() -> MutationWriter.encode(Samples.mutation(null, Samples.document("a", List.of(rule)))))
                .isInstanceOf(InvalidInputException.class);
    }

    @Test
    void statesAreMatchedByNameAndAnUnknownOneIsUnreadable() throws IOException {
        Schema newer = edited("[\"RESUMING\",", "[\"RESUMING\",\"QUARANTINED\",");
        GenericRecord record = asRecord(newer);
        assertThat(decode(newer, write(record))).isEqualTo(FULL);

        GenericRecord lifecycle = at(record, "lifecycle");
        lifecycle.put(
                "state",
                new GenericData.EnumSymbol(
                        lifecycle.getSchema().getField("state").schema(), "QUARANTINED"));

        assertUnreadable(newer, write(record), "QUARANTINED");
    }

    @Test
    void aSchemaThatMeansSomethingElseIsUnreadable() {
        byte[] body = MutationWriter.encode(FULL);

        assertUnreadable(edited("timestamp-micros", "timestamp-millis"), body, "timestamp-millis");
        assertUnreadable(edited("\"name\":\"state\"", "\"name\":\"phase\""), body, "lifecycle.state: is missing");
        assertUnreadable(Schema.create(Schema.Type.STRING), body, "in place of record");
    }

    @Test
    void aValueThatIsCutShortOrRunsOnIsUnreadable() {
        byte[] body = MutationWriter.encode(FULL);
        for (int length = 0; length < body.length; length++) {
            assertUnreadable(OURS, Arrays.copyOf(body, length), "");
        }
        assertUnreadable(OURS, Arrays.copyOf(body, body.length + 1), "bytes follow");
    }

    @Test
    void claimedLengthsAndEndlessSchemasAreRefused() throws IOException {
        byte[] twoBillion = HexFormat.of().parseHex("80d0acf30e");
        byte[] upToDocuments = HexFormat.of().parseHex("0261026202750200");
        Schema nulls =
                withField("ActorMutation", "{\"name\": \"x\", \"type\": {\"type\": \"array\", \"items\": \"null\"}}");
        Schema endless = withField("ActorMutation", "{\"name\": \"x\", \"type\": \"ActorMutation\"}");
        byte[] manyBlocks = HexFormat.of().parseHex("d00f".repeat(1000));

        assertUnreadable(OURS, twoBillion, "ends before");
        assertUnreadable(OURS, Bytes.concat(upToDocuments, twoBillion), "more items");
        assertUnreadable(nulls, twoBillion, "more items");
        assertUnreadable(nulls, manyBlocks, "more items");
        assertUnreadable(endless, new byte[0], "nested");
    }

    // K6
    @Test
    void damageIsEitherReadOrReportedAsUnreadable() {
        byte[] sound = MutationWriter.encode(FULL);
        int unreadable = 0;
        for (long seed = 0; seed < 20_000; seed++) {
            Random random = new Random(seed);
            byte[] body = sound.clone();
            for (int hits = 1 + random.nextInt(4); hits > 0; hits--) {
                body[random.nextInt(body.length)] = (byte) random.nextInt();
            }
            try {
                Mutations.validate(decode(OURS, body));
            } catch (UnreadableMutationException | InvalidInputException expected) {
                unreadable++;
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(unreadable).isPositive();
    }

    private static void assertMirrors(Schema record, Descriptor message) {
        assertThat(record.getFields())
                .map(Schema.Field::name)
                .isEqualTo(message.getFields().stream()
                        .map(FieldDescriptor::getName)
                        .toList());
        for (FieldDescriptor field : message.getFields()) {
            if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
                Schema schema = record.getField(field.getName()).schema();
                assertMirrors(
                        field.isRepeated()
                                ? schema.getElementType()
                                : schema.getTypes().get(1),
                        field.getMessageType());
            }
        }
    }

    private static void assertUnreadable(Schema writer, byte[] body, String reason) {
        assertThatThrownBy(() -> decode(writer, body))
                .isInstanceOf(UnreadableMutationException.class)
                .hasMessageContaining(reason);
    }

    private static Schema edited(String from, String to) {
        assertThat(OURS.toString()).contains(from);
        return new Schema.Parser().parse(OURS.toString().replace(from, to));
    }

    /** Our schema, with one more field at the start of the named record. */
    private static Schema withField(String record, String field) throws IOException {
        var tree = JSON.readTree(OURS.toString());
        var pending = new ArrayDeque<>(List.of(tree));
        while (!(pending.element().has("fields")
                && pending.element().path("name").asText().equals(record))) {
            pending.remove().forEach(pending::add);
        }
        ((ArrayNode) pending.element().get("fields")).insert(0, JSON.readTree(field));
        return new Schema.Parser().parse(tree.toString());
    }

    /** The full sample as a producer with {@code schema} would hold it, new fields taking their defaults. */
    private static GenericRecord asRecord(Schema schema) throws IOException {
        return new GenericDatumReader<GenericRecord>(OURS, schema)
                .read(null, DecoderFactory.get().binaryDecoder(MutationWriter.encode(FULL), null));
    }

    /** Follows fields, taking the first item of any array. */
    private static GenericRecord at(GenericRecord record, String... path) {
        Object value = record;
        for (String field : path) {
            value = ((GenericRecord) value).get(field);
            if (value instanceof List<?> items) {
                value = items.get(0);
            }
        }
        return (GenericRecord) value;
    }

    private static byte[] write(GenericRecord record) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        new GenericDatumWriter<>(record.getSchema())
                .write(record, EncoderFactory.get().directBinaryEncoder(body, null));
        return body.toByteArray();
    }

    private static Mutation decode(Schema writer, byte[] body) {
        return MutationReader.decode(writer, WireFormat.frame(1, body));
    }
}
