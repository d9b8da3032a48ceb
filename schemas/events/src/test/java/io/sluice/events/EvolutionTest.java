package io.sluice.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The logs are kept for ever and producers upgrade when they like, so every release must read every other. */
class EvolutionTest {
    private static final Path CURRENT = Path.of("src/main/resources/io/sluice/events");
    private static final Path RELEASED = Path.of("src/test/resources/released");
    private static final Path FIRST = RELEASED.resolve("0.1.0");
    private static final ObjectMapper JSON = new ObjectMapper();

    static List<Path> releases() throws IOException {
        return list(RELEASED);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void todaysSchemasAndEachReleasesReadOneAnother(Path release) throws IOException {
        assertThat(faults(load(release), load(CURRENT))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        "name":"author"        | "name":"n","type":"int"},{"name":"author" | the release's ActorMutation: READER_FIELD_MISSING
        "name":"deleted"       | "name":"removed"                          | today's ActorMutation: READER_FIELD_MISSING
        "items":"int"          | "items":"long"                            | today's ActorMutation: MISSING_UNION_BRANCH
        "REVERTING",           | ``                                        | the release's ActorMutation: MISSING_
        "REVERTING",           | "REVERTING","PAUSED",                     | today's ActorMutation: MISSING_
        "name":"ActorMutation" | "name":"Mutation"                         | ActorMutation is gone
        """)
    void anIncompatibleChangeIsFound(String before, String after, String fault) throws IOException {
        assertThat(faults(load(FIRST), changed(before, after)))
                .anySatisfy(found -> assertThat(found).contains(fault));
    }

    @Test
    void aFieldWithADefaultMayBeAdded() throws IOException {
        JsonNode next = changed("\"fields\":[]", "\"fields\":[{\"name\":\"n\",\"type\":\"int\",\"default\":0}]");

        assertThat(faults(load(FIRST), next)).isEmpty();
    }

    private static List<String> faults(JsonNode released, JsonNode current) {
        // Avro lets a field with a default vanish or be renamed. A deletion that lost its flag would then be a grant.
        JsonNode strict = released.deepCopy();
        strict.findParents("default").forEach(field -> ((ObjectNode) field).remove("default"));

        Schema today = new Schema.Parser().parse(current.toString());
        List<String> faults = new ArrayList<>();
        for (Schema old : new Schema.Parser().parse(strict.toString()).getTypes()) {
            Integer index = today.getIndexNamed(old.getFullName());
            if (index == null) {
                faults.add(old.getName() + " is gone");
                continue;
            }
            Schema next = today.getTypes().get(index);
            faults.addAll(unreadable(next, old, "today's schema cannot read the release's " + old.getName()));
            faults.addAll(unreadable(old, next, "the release cannot read today's " + old.getName()));
        }
        return faults;
    }

    private static List<String> unreadable(Schema reader, Schema writer, String direction) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities()
                .stream()
                .map(fault -> "%s: %s at %s (%s)"
                        .formatted(direction, fault.getType(), fault.getLocation(), fault.getMessage()))
                .toList();
    }

    private static JsonNode changed(String before, String after) throws IOException {
        String text = load(FIRST).toString();
        assertThat(text).containsOnlyOnce(before);
        return JSON.readTree(text.replace(before, after));
    }

    /** A folder's schemas as one union, in which each may name the records of another. */
    private static JsonNode load(Path folder) throws IOException {
        ArrayNode union = JSON.createArrayNode();
        for (Path file : list(folder)) {
            union.add(JSON.readTree(file.toFile()));
        }
        assertThat(union).as("the schemas in %s", folder).isNotEmpty();
        return union;
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> !entry.getFileName().toString().startsWith("."))
                    .sorted()
                    .toList();
        }
    }
}
