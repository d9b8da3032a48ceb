package io.sluice.cli.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.TextFormat;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.ActorDescription;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExplanationTest {
    private static final String RUNNING = "uid: 'u' generation: 'g1' lifecycle {state: 'RUNNING' run: 1} ";
    private static final String DOCUMENTS = """
            documents {name: 'old' deleted: true}
            documents {name: 'default'
              rules {http {hostnames: '*'}}
              rules {tls_passthrough {hostnames: '*.vendor.test' ports {numbers: 443}}}}
            shared_documents {name: 'llm'
              rules {https {hostnames: 'llm.vendor.test' effects {
                replace_headers {header: 'X-Key' prefix: 'hush' credential_uri: 'ate-secret://vault/shop/key'}
                replace_headers {header: 'Authorization' actor_jwt {audiences: 'vendor'}}}}}}
            """;

    @Test
    void anAllowedRequestNamesItsRuleItsDocumentAndItsEffectsButNoSecret() throws IOException {
        Explanation explanation = explain(RUNNING + DOCUMENTS, "https://me:hush@LLM.vendor.test/v1?key=hush");

        assertThat(ExplanationText.of(explanation)).isEqualTo("""
                Allowed     shop/agent to https://LLM.vendor.test:443
                Rule        https llm.vendor.test on port 443, replacing X-Key, Authorization
                From        rules[0] of shared document llm
                Gateway     intercepts TLS, and checks and forwards each request
                Effect      replaces X-Key, if the request has that header, with ate-secret://vault/shop/key
                Effect      replaces Authorization, if the request has that header, with the Actor's JWT for vendor
                Generation  g1
                Note        a gateway with no --intercept-ca denies this, and the Actor must trust that CA
                Note        the gateway refuses a request whose credential it cannot fetch
                """);
        assertThat(ExplanationJson.of(explanation))
                .contains("\"allowed\":true", "\"index\":2,\"document\":\"llm\",\"shared\":true", "\"nearest\":null")
                .doesNotContain("hush");
    }

    @Test
    void aDenialNamesTheNearestRuleAndEachWayItMissed() throws IOException {
        Explanation explanation = explain(
                RUNNING + "documents {name: 'default' rules {https {hostnames: '*.vendor.test'}}}",
                "https://v2.api.vendor.test:8443");

        assertThat(ExplanationText.of(explanation)).isEqualTo("""
                Denied      shop/agent to https://v2.api.vendor.test:8443
                Because     no rule allows TLS to v2.api.vendor.test on port 8443
                Nearest     https *.vendor.test on port 443
                From        rules[0] of its own document default
                But         the * of *.vendor.test stands for one label, and v2.api.vendor.test has more there
                But         it does not list port 8443
                Generation  g1
                """);
        assertThat(ExplanationJson.of(explanation)).contains("\"code\":\"wildcard_depth\"", "\"rule\":null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                                                                | [UNKNOWN_ACTOR]          | there is no Actor shop/agent
            block {author: 'ci'}                                              | [BLOCKED, UNKNOWN_ACTOR] | by ci
            uid: 'u' lifecycle {state: 'DELETED'}                             | [DELETED]                | deleted
            uid: 'u' lifecycle {state: 'CRASHED'}                             | [NOT_RUNNING, NO_POLICY] | is crashed
            uid: 'u' documents {name: 'd'}                                    | [NOT_RUNNING, NO_POLICY] | no state
            uid: 'u' lifecycle {run: 1} documents {name: 'd'}                 | [NO_POLICY]              | have no rules
            uid: 'u' lifecycle {run: 1} documents {name: 'd' deleted: true}   | [NO_POLICY]              | no policy document
            uid: 'u' rejection {reason: 'bad port' lifecycle_spoiled: true}   | [REJECTED]               | bad port
            uid: 'u' lifecycle {run: 1} denial: 'too large'                   | [SHARED_DOCUMENTS]       | too large
            """)
    void everyObstacleIsNamed(String actor, String codes, String detail) throws IOException {
        Explanation explanation = explain(actor, "http://a.test");

        assertThat(explanation.reasons().stream().map(Reason::code).toList()).hasToString(codes);
        assertThat(explanation.reasons().getFirst().detail()).contains(detail);
    }

    @Test
    void aRuleThatMatchesDoesNotAllowAnActorThatHasNoPolicyInForce() throws IOException {
        assertThat(ExplanationText.of(explain("uid: 'u' lifecycle {state: 'SUSPENDED'}" + DOCUMENTS, "http://a.test")))
                .containsSubsequence("Denied", "suspended", "Would match", "http * on port 80");

        Explanation oversized = explain(RUNNING + DOCUMENTS + "denial: 'too large'", "http://a.test");
        assertThat(oversized.allowed()).isFalse();
        assertThat(oversized.matched()).isNull();
    }

    @Test
    void whatOnlyTheGatewayKnowsIsSaidOnlyWhereItBears() throws IOException {
        assertThat(explain(RUNNING + DOCUMENTS, "https://api.vendor.test").notes())
                .isEmpty();
        assertThat(explain(RUNNING + DOCUMENTS, "http://[::1]:81").notes()).isEmpty();
        assertThat(explain(RUNNING + DOCUMENTS, "http://[::1]").notes())
                .singleElement()
                .asString()
                .contains("--allow-upstream");

        Explanation pending = explain(RUNNING + DOCUMENTS + "shared_pending: true", "http://a.test");
        assertThat(pending.notes()).singleElement().asString().contains("has yet to reach");
        assertThat(pending.generation()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://straße.test", "http://a_b.test", "http://127.1", "https://192.0.2.1"})
    void aHostThatTheGatewayRefusesIsADenialAndNotBadUsage(String url) throws IOException {
        assertThat(explain(RUNNING + DOCUMENTS, url).reasons())
                .extracting(Reason::code)
                .containsExactly(Reason.Code.BAD_HOST);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "a.test",
                "a.test:443",
                "ftp://a.test",
                "http://",
                "http://:80",
                "http://a.test:0",
                "http://a.test:65536",
                "http://me:hush",
                "http://a.test/?key=hush hush"
            })
    void anythingButAnHttpUrlIsBadInputAndIsNotRepeated(String url) {
        assertThatThrownBy(() -> Target.parse(url))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageNotContaining("hush");
    }

    private static Explanation explain(String actor, String url) throws IOException {
        return Explanation.of(
                new ActorName("shop", "agent"), TextFormat.parse(actor, ActorDescription.class), Target.parse(url));
    }
}
