package io.sluice.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.util.JsonFormat;
import io.sluice.api.InvalidInputException;
import io.sluice.api.rule.Rules;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class PolicyFileTest {
    private static final String YAML = """
            rules:
            - http: {hostnames: [a.test], ports: {numbers: [80, 3142]}}
            - tlsPassthrough: {hostnames: ["*.b.test"], ports: {all: {}}}
            - https:
                hostnames: [a.test]
                effects:
                  replaceHeaders:
                  - {header: X-Key, credentialUri: "ate-secret://vault.test/kv/a"}
                  - header: Authorization
                    prefix: "Bearer "
                    actorJwt: {audiences: [vendor], expirationSeconds: 600}
            """;

    private static final String JSON = """
            {
              "rules": [
                {"http": {"hostnames": ["a.test"], "ports": {"numbers": [80, 3142]}}},
                {"tlsPassthrough": {"hostnames": ["*.b.test"], "ports": {"all": {}}}},
                {"https": {"hostnames": ["a.test"], "effects": {"replaceHeaders": [
                  {"header": "X-Key", "credentialUri": "ate-secret:\\/\\/vault.test/kv/\\u0061"},
                  {"header": "Authorization", "prefix": "Bearer ",
                    "actorJwt": {"audiences": ["vendor"], "expirationSeconds": "600"}}
                ]}}}
              ]
            }
            """;

    static Stream<String> spellings() {
        return Stream.of(
                YAML,
                YAML.replace("\n", "\r\n"),
                YAML.replace("\n", "\r"),
                YAML.strip(),
                "\uFEFF" + YAML,
                "# Café\n---\n" + YAML.replace("\n", "  # why\n\n") + "---\n# nothing more\n",
                YAML.replace("\n", "\t\n"),
                YAML.replaceFirst("\\[a.test]", "&hosts [a.test]").replace("hostnames: [a.test]", "hostnames: *hosts"),
                YAML.replace("http: {", "http: &base {").replace("hostnames: [a.test]\n", "<<: *base\n    ports: ~\n"),
                YAML.replace("tlsPassthrough", "tls_passthrough")
                        .replace("replaceHeaders", "replace_headers")
                        .replace("credentialUri", "credential_uri")
                        .replace("actorJwt", "actor_jwt")
                        .replace("expirationSeconds", "expiration_seconds"),
                "metadata: {atespace: shop, name: default, uid: u, version: '7', createTime: 2027-01-04T10:00:00.5Z}\n"
                        + YAML,
                "metadata:\n" + YAML,
                JSON,
                JSON.replace("  ", "\t"),
                "\t" + JSON.replace(": ", ":\t").replace("\n", "\t\r\n"),
                JSON.replaceAll("\n *", "").replace(": ", ":").replace(", ", ","));
    }

    @ParameterizedTest(name = "spelling {index}")
    @MethodSource("spellings")
    void everySpellingMeansWhatProtobufReadsFromCleanJson(String text) throws IOException {
        EgressPolicy.Builder clean = EgressPolicy.newBuilder();
        JsonFormat.parser().merge(JSON, clean);

        assertThat(read(text)).hasSize(3).isEqualTo(Rules.withDefaults(clean.getRulesList()));
    }

    @Test
    void readsUtf16AndExplainsOtherEncodings() {
        assertThat(read(("\uFEFF" + YAML).getBytes(UTF_16LE))).isEqualTo(read(YAML));
        assertThat(read(("\uFEFF" + JSON).getBytes(UTF_16BE))).isEqualTo(read(YAML));
        assertThatThrownBy(() -> read(("# Café\n" + YAML).getBytes(ISO_8859_1))).hasMessageEndingWith("as UTF-8");
        assertThatThrownBy(() -> read(YAML.getBytes(UTF_16LE))).hasMessageContaining("U+0000");
    }

    @Test
    void namesThatLookLikeOtherTypesStayText() {
        assertThat(read("rules: [{http: {hostnames: [true, no, 1e3, 0x1f]}}]")
                        .getFirst()
                        .getHttp()
                        .getHostnamesList())
                .containsExactly("true", "no", "1e3", "0x1f");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tlsPassthrough  | tlsPasthrough   | 3: rules[1].tlsPasthrough: is not a known field; expected one of http, https, tlsPassthrough
            prefix          | prefx           | 10: rules[2].https.effects.replaceHeaders[1].prefx: is not a known field
            rules:          | `kind: X\\nrules:` | 1: kind: is not a known field
            `all: {}`       | `all: true`     | 3: rules[1].tlsPassthrough.ports.all: must be a mapping
            `, ports: {all: {}}` | ``         | 3: rules[1].tlsPassthrough.ports: must set exactly one of
            [vendor]        | vendor          | 11: rules[2].https.effects.replaceHeaders[1].actorJwt.audiences: must be a list
            [vendor]        | [[vendor]]      | 11: rules[2].https.effects.replaceHeaders[1].actorJwt.audiences[0]: must be a single value
            [vendor]        | [!Ref vendor]   | 11: rules[2].https.effects.replaceHeaders[1].actorJwt.audiences[0]: has the tag "!Ref"
            `expirationSeconds: 600` | `expiration_seconds: 6` | 11: rules[2].https.effects.replaceHeaders[1].actorJwt.expiration_seconds: must be 300 to 3600
            600             | `600, expiration_seconds: 700` | 11: rules[2].https.effects.replaceHeaders[1].actorJwt.expiration_seconds: is given twice
            3142            | http            | 2: rules[0].http.ports.numbers[1]: "http" is not a whole number
            3142            | 3.5             | 2: rules[0].http.ports.numbers[1]: "3.5" is not a whole number
            3142            | 4294967376      | 2: rules[0].http.ports.numbers[1]: "4294967376" is not a whole number
            3142            | 1e999999999     | 2: rules[0].http.ports.numbers[1]: "1e999999999" is not a whole number
            3142            | null            | 2: rules[0].http.ports.numbers[1]: must be a single value, and is empty
            3142            | 70000           | 2: rules[0].http.ports.numbers[1]: must be 1 to 65535
            *.b.test        | *.B.test        | 3: rules[1].tlsPassthrough.hostnames[0]: "*.B.test" must be lowercase
            `"*.b.test"`    | *.b.test        | 3: rules[1].tlsPassthrough.hostnames[0]: starts with *
            `"*.b.test"`    | *               | 3: rules[1].tlsPassthrough.hostnames[0]: starts with *
            `effects:`      | `hostnames:`    | 6: rules[2].https.hostnames: is given twice
            `http: {`       | `http: {<<: {}, ports: {}, ` | 2: rules[0].http.ports: is given twice
            `http: {`       | `http: &a {<<: *a, `         | 2: rules[0].http."<<": starts with *
            `http: {`       | `http: {<<: 1, `             | 2: rules[0].http."<<": must be a mapping to merge
            `http: {`       | `http: {[a]: 1, `            | 2: rules[0].http: has a key that is not plain text
            3142]           | 3142            | 2: rules[0].http.ports.numbers[2]: is not valid YAML or JSON
            rules:          | `metadata: {atespace: blog}\\nrules:` | 1: metadata.atespace: is "blog", but the document to set is in "shop"
            rules:          | `metadata: {name: extra}\\nrules:`    | 1: metadata.name: is "extra", but the document to set is "default"
            rules:          | `metadata: {createTime: 2027}\\nrules:` | 1: metadata.createTime: "2027" is not a time
            rules:          | `rules: []\\n---\\nrules:`            | 3: starts a second document
            """)
    void aFaultNamesTheFileTheLineTheFieldAndTheCause(String good, String bad, String message) {
        assertThat(faultIn(YAML.replace(good, bad.replace("\\n", "\n"))))
                .startsWith("standard input:" + message)
                .doesNotContain("\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "# rules: []\n", "---\n", "\uFEFF"})
    void anEmptyFileIsNotTakenForAnEmptyPolicy(String text) {
        assertThat(faultIn(text)).startsWith("standard input: is empty");
        assertThat(read(text + "rules: []")).isEmpty();
    }

    @Test
    void anAliasBombIsStoppedBeforeItExpands() {
        String levels = IntStream.range(1, 40)
                .mapToObj(i -> "- &a%d [*a%d, *a%<d, *a%<d]\n".formatted(i, i - 1))
                .collect(joining());

        assertThat(faultIn("rules:\n- &a0 [x]\n" + levels)).contains("rules[", "aliases expanded, over the limit");
    }

    @Test
    void deepNestingIsStoppedBeforeItFillsTheStack() {
        assertThat(faultIn("rules: " + "[".repeat(1_000_000))).contains("rules[0]", "nested more than 20 deep");
        assertThat(faultIn("- ".repeat(500_000))).contains("nested more than 20 deep");
    }

    @Test
    void oversizedInputIsRefused() {
        String hosts =
                IntStream.range(0, 256).mapToObj(i -> "h" + i + ".example.test").collect(joining(","));
        String rules = IntStream.rangeClosed(1, 256)
                .mapToObj(port -> "- http: {hostnames: *hosts, ports: {numbers: [" + port + "]}}\n")
                .collect(joining());

        assertThat(faultIn("rules:\n" + rules.replaceFirst("\\*hosts", "&hosts [" + hosts + "]")))
                .contains("rules: take", "the limit is 507904");
        assertThat(faultIn("#".repeat(3_000_000))).isEqualTo("standard input: is larger than the limit of 2 MiB");
        assertThat(faultIn("rules: [{http: {hostnames: [" + "a".repeat(2_000_000) + "]}}]"))
                .endsWith("must be at most 253 characters")
                .hasSizeLessThan(300);
    }

    @Test
    void aFileIsNamedInItsFaults(@TempDir Path dir) throws IOException {
        Path bad = Files.writeString(dir.resolve("policy.yaml"), "rule: []");

        assertThatThrownBy(() -> read(Source.of(bad))).hasMessageStartingWith(bad + ":1: rule: ");
        assertThatThrownBy(() -> read(Source.of(dir.resolve("none")))).hasMessageEndingWith("none: no such file");
        assertThatThrownBy(() -> read(Source.of(dir))).hasMessageStartingWith(dir + ": cannot be read");
    }

    private static String faultIn(String text) {
        return catchThrowableOfType(InvalidInputException.class, () -> read(text))
                .getMessage();
    }

    private static List<EgressRule> read(String text) {
        return read(text.getBytes(UTF_8));
    }

    private static List<EgressRule> read(byte[] bytes) {
        return read(new Source(Path.of("-"), new ByteArrayInputStream(bytes)));
    }

    private static List<EgressRule> read(Source source) {
        return PolicyFile.read(source, "shop", "default");
    }
}
