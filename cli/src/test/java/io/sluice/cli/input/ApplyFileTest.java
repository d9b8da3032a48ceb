package io.sluice.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class ApplyFileTest {
    private static final String YAML = """
            ---
            actor: shop/a
            uid: 007
            state: running
            worker: 10.0.0.7
            policies:
              default: {rules: [{http: {hostnames: [a.test]}}]}
              old: null
            ---
            actor: shop/b
            state: DELETED
            ---
            """;

    private static final String JSON_LINES = """
            {"actor":"shop/a","uid":"007","state":"running","worker":"10.0.0.7",\
            "policies":{"default":{"rules":[{"http":{"hostnames":["a.test"]}}]},"old":null}}

            {"actor":"shop/b","state":"deleted","uid":null}
            """;

    private static final String INDENTED_JSON = """
            \uFEFF{\r
            \t"actor": "shop/a", "uid": "007", "state": "running", "worker": "10.0.0.7",\r
            \t"policies": {"default": {"rules": [{"http": {"hostnames": ["a.test"]}}]}, "old": null}\r
            }\r
            {\r
            \t"actor": "shop/b", "state": "deleted"\r
            }""";

    @ParameterizedTest(name = "spelling {index}")
    @ValueSource(strings = {YAML, JSON_LINES, INDENTED_JSON})
    void readsYamlDocumentsAndJsonLinesAlike(String text) {
        List<Intent> intents = read(text);

        assertThat(intents)
                .extracting(Intent::actor)
                .containsExactly(ActorName.parse("shop/a"), ActorName.parse("shop/b"));
        assertThat(intents).extracting(Intent::state).containsExactly(ActorState.RUNNING, ActorState.DELETED);
        assertThat(intents).extracting(Intent::uid).containsExactly(new Uid("007"), null);
        assertThat(intents).extracting(Intent::worker).containsExactly("10.0.0.7", null);
        assertThat(intents.getFirst().put()).containsOnlyKeys("default");
        assertThat(intents.getFirst()
                        .put()
                        .get("default")
                        .getFirst()
                        .getHttp()
                        .getPorts()
                        .getNumbersList())
                .containsExactly(80);
        assertThat(intents.getFirst().delete()).containsExactly("old");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {state: running}                               | needs the field actor
            {actor: shop}                                  | actor: "shop" must be written <atespace>/<name>
            {actor: shop/a, stat: running}                 | stat: is not a known field
            {actor: shop/a, polices: null}                 | polices: is not a known field
            {actor: shop/a, state: paused}                 | state: "paused" must be one of
            {actor: shop/a, state: }                       | state: is empty
            {actor: shop/a, uid: a/b}                      | uid: "a/b" must be
            {actor: shop/a, worker: w}                     | worker: needs state: running
            {actor: shop/a, state: deleted, policies: {}}  | policies: cannot go with state: deleted
            {actor: shop/a, policies: {Main: null}}        | policies.Main: the name "Main" must be
            {actor: shop/a, policies: {main: }}            | policies.main: is empty; give its rules, or write null
            {actor: shop/a, policies: {rules: []}}         | policies.rules: must be a mapping
            {actor: shop/a, policies: {p: {rules: [{}]}}}  | policies.p.rules[0]: must set exactly one of
            {actor: a/a, policies: {p: {metadata: {name: q}}}} | policies.p.metadata.name: is "q"
            {"actor": "shop/a", "actor": "shop/b"}         | actor: is given twice
            {"actor": "shop/a"} {"actor": "shop/b"}        | is not valid YAML or JSON
            {"actor": "shop/a"},                           | is not valid YAML or JSON
            --- [{actor: shop/a}]                          | must be a mapping
            """)
    void oneBadEntryRefusesTheWholeFile(String entry, String message) {
        assertThatThrownBy(() -> read("{actor: shop/first}\n\n" + entry + "\n{actor: shop/last}"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("standard input:3: " + message);
    }

    @Test
    void aFileThatWasCutShortOrIsEmptyIsRefused() {
        assertThatThrownBy(() -> read(JSON_LINES.substring(0, 100))).hasMessageContaining("is not valid YAML or JSON");
        assertThatThrownBy(() -> read("# nothing\n")).hasMessage("standard input: has no entries");
    }

    @Test
    void theDocumentLimitAppliesToEachEntryAndNotToTheFile() {
        String entries = IntStream.range(0, 10_000)
                .mapToObj(i -> "{\"actor\":\"shop/a" + i + "\",\"state\":\"running\",\"worker\":\"" + "w".repeat(200)
                        + "\"}\n")
                .collect(joining());

        assertThat(read(entries))
                .hasSize(10_000)
                .last()
                .extracting(Intent::place)
                .isEqualTo("standard input:10000");
        assertThatThrownBy(() -> read("actor: " + "a".repeat(3_000_000)))
                .hasMessage("standard input:1: is longer than the limit of 2 MiB");
    }

    private static List<Intent> read(String text) {
        return ApplyFile.read(new Source(Path.of("-"), new ByteArrayInputStream(text.getBytes(UTF_8))));
    }
}
