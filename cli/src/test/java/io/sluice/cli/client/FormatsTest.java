package io.sluice.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.input.PolicyFile;
import io.sluice.cli.input.Source;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.substrate.EgressRule;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
    @ParameterizedTest(name = "policy {index}")
    @ValueSource(strings = {"rules: []", """
            rules:
            - tlsPassthrough: {hostnames: ["*", "*.a.test", "null", "1e3"], ports: {all: {}}}
            - https:
                hostnames: [a.test]
                effects:
                  replaceHeaders:
                  - header: "#"
                    prefix: " <é>: \\t'\\" "
                    actorJwt: {audiences: ["~", "<<", "${HOME}", "a\\nb", "\\e", "\\x7f\\x85"], expirationSeconds: 600}
            """})
    void whatPolicyGetPrintsPolicySetAccepts(String policy) {
        List<EgressRule> rules = read(policy);

        assertThat(read(Formats.policyYaml(rules))).isEqualTo(rules);
        assertThat(read(Formats.policyJson(rules))).isEqualTo(rules);
    }

    @Test
    void anotherProducersTextCannotSteerTheTerminal() {
        ActorDescription actor = ActorDescription.newBuilder()
                .setAtespace("shop")
                .setName("agent")
                .setAuthor("eve\n\033[2J")
                .build();

        assertThat(ActorText.describe(actor)).contains("by eve??[2J");
    }

    private static List<EgressRule> read(String text) {
        Source source = new Source(Path.of("-"), new ByteArrayInputStream(text.getBytes(UTF_8)));
        return PolicyFile.read(source, "shop", "default");
    }
}
