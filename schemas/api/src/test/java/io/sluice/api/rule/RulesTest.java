package io.sluice.api.rule;

import static io.sluice.api.rule.Notation.KEY;
import static io.sluice.api.rule.Notation.rule;
import static io.sluice.api.rule.Notation.rules;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.InvalidInputException;
import io.sluice.proto.substrate.ActorJwtSource;
import io.sluice.proto.substrate.CredentialHeader;
import io.sluice.proto.substrate.EgressRule;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
    private static final String VALID = "valid";
    private static final String HEADERS = "rules[0].https.effects.replaceHeaders";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            F1  | []                                   | valid
            F3  | http()                               | rules[0].http.hostnames: must have 1 to 256 entries, and has 0
            F4  | none()                               | rules[0]: must set exactly one of http, https and
            F6  | http(a.test a.test)                  | rules[0].http.hostnames[1]: repeats hostnames[0]
            F7  | pass(a.test)                         | rules[0].tlsPassthrough.ports: must set exactly one of
            F9  | http(a.test) , http(a.test; 3000)    | valid
            F10 | http(a.test) , http(a.test)          | rules[1].http.hostnames[0]: "a.test" on port 80 is already in rules[0]
            F11 | http(a.test) , https(a.test)         | valid
            F13 | http(*; all) , pass(*; all)          | rules[1].tlsPassthrough.hostnames[0]: "*" on all ports is already
            F16 | http(*)+fx                           | valid
            a default port ties | https(a.test) , pass(a.test; 443) | rules[1].tlsPassthrough.hostnames[0]
            all and a number    | http(a.test; all 80)              | rules[0].http.ports: must set exactly one of
            port 0              | http(a.test; 0)                   | rules[0].http.ports.numbers[0]: must be 1 to 65535
            port 65536          | http(a.test; 65535 65536)         | rules[0].http.ports.numbers[1]: must be 1 to 65535
            a repeated port     | http(a.test; 80 80)               | rules[0].http.ports.numbers[1]: repeats
            """)
    void admitsWhatSubstrateAdmits(String id, String policy, String verdict) {
        assertThat(verdict(rules(policy))).as(id).startsWith(verdict);
    }

    @Test
    void listsHaveSubstratesLimits() {
        assertThat(verdict(rules(numbered(256, "http(h%s.test)", " , ")))).isEqualTo(VALID);
        assertThat(verdict(rules(numbered(257, "http(h%s.test)", " , ")))).startsWith("rules: must have at most 256");
        assertThat(verdict(rules("http(" + numbered(256, "h%s.test", " ") + ")")))
                .isEqualTo(VALID);
        assertThat(verdict(rules("http(" + numbered(257, "h%s.test", " ") + ")")))
                .endsWith("and has 257");
        assertThat(verdict(rules("http(*; " + numbered(16, "%s", " ") + ")"))).isEqualTo(VALID);
        assertThat(verdict(rules("http(*; " + numbered(17, "%s", " ") + ")"))).endsWith("and has 17");
    }

    @Test
    void aRuleOfTwoKindsIsRefused() {
        EgressRule both = rule("http(a.test)").toBuilder()
                .mergeFrom(rule("https(b.test)"))
                .build();

        assertThat(verdict(List.of(both))).startsWith("rules[0]: must set exactly one of");
    }

    // P2, among others
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            straße.test    | punycode
            Shop.test      | must be lowercase
            shop.test.     | must not end with a dot
            192.0.2.1      | is an IP address
            shop.test:80   | no scheme, port or path
            http://a.test  | no scheme, port or path
            10.0.0.0/8     | no scheme, port or path
            a_b.test       | must be a DNS name
            a.*.test       | must be a DNS name
            *a.test        | must be a DNS name
            *.*.test       | must be a DNS name
            a.123          | must be a DNS name
            """)
    void aBadPatternIsRefusedWithItsCause(String pattern, String cause) {
        assertThat(verdict(rules("http(" + pattern + ")")))
                .startsWith("rules[0].http.hostnames[0]: ")
                .contains(cause);
    }

    @Test
    void headersAreFewDistinctAndFitForTheWire() {
        assertThat(verdictOn()).startsWith(HEADERS + ": must have 1 to 16");
        assertThat(verdictOn(headers(16))).isEqualTo(VALID);
        assertThat(verdictOn(headers(17))).endsWith("and has 17");
        assertThat(verdictOn(KEY, KEY.toBuilder().setHeader("x-key").build())).startsWith(HEADERS + "[1]: repeats");
        assertThat(verdictOn(KEY.toBuilder().setHeader("X Key").build())).startsWith(HEADERS + "[0].header");
        assertThat(verdictOn(KEY.toBuilder().setPrefix("a\r").build())).startsWith(HEADERS + "[0].prefix");
        assertThat(verdictOn(KEY.toBuilder().setPrefix("a\t ").build())).isEqualTo(VALID);
    }

    @Test
    void aHeaderHasExactlyOneSource() {
        String fault = HEADERS + "[0]: must set exactly one of credentialUri and actorJwt";

        assertThat(verdictOn(KEY.toBuilder().clearCredentialUri().build())).isEqualTo(fault);
        assertThat(verdictOn(KEY.toBuilder().mergeFrom(jwt(600, "a")).build())).isEqualTo(fault);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ate-secret://vault.test/kv", "ate-secret://vault.test:8200/kv/a", "ate-secret://vault.test/kv/a/",
                "ate-secret://vault.test/kv/a%2Fb", "ate-secret://me:hunter2@vault.test/kv/a",
                        "ate-secret://vault.test/kv/a?v=1",
                "ate-secret://vault.test/kv/a#b", "ate-secret:///kv/a", "https://vault.test/kv/a"
            })
    void aBadSecretUriIsRefusedWithoutBeingRepeated(String uri) {
        assertThat(verdictOn(KEY.toBuilder().setCredentialUri(uri).build()))
                .startsWith(HEADERS + "[0].credentialUri")
                .doesNotContain(uri);
    }

    @Test
    void aJwtHasAudiencesAndLivesFiveMinutesToAnHour() {
        assertThat(verdictOn(jwt(299, "a"))).startsWith(HEADERS + "[0].actorJwt.expirationSeconds");
        assertThat(verdictOn(jwt(300, "a"))).isEqualTo(VALID);
        assertThat(verdictOn(jwt(3600, "a".repeat(512)))).isEqualTo(VALID);
        assertThat(verdictOn(jwt(3601, "a"))).startsWith(HEADERS + "[0].actorJwt.expirationSeconds");
        assertThat(List.of(jwt(600), jwt(600, ""), jwt(600, "a", "a"), jwt(600, "a".repeat(513))))
                .allSatisfy(bad -> assertThat(verdictOn(bad)).startsWith(HEADERS + "[0].actorJwt.audiences"));
    }

    @Test
    void defaultsFillOnlyMissingPorts() {
        assertThat(Rules.withDefaults(rules("http(a) , https(b)+fx , http(c; 81) , https(d; all) , pass(e)")))
                .isEqualTo(rules("http(a; 80) , https(b; 443)+fx , http(c; 81) , https(d; all) , pass(e)"));
    }

    @Test
    void aRuleIsDescribedInOneLine() {
        assertThat(rules("https(a.test b.test)+fx , pass(*; all) , http(*; 80 81)").stream()
                        .map(Rules::describe))
                .containsExactly(
                        "https a.test, b.test on port 443, replacing X-Key",
                        "tlsPassthrough * on all ports",
                        "http * on ports 80, 81");
    }

    private static String numbered(int count, String format, String separator) {
        return IntStream.rangeClosed(1, count).mapToObj(format::formatted).collect(joining(separator));
    }

    private static CredentialHeader[] headers(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> KEY.toBuilder().setHeader("X-" + i).build())
                .toArray(CredentialHeader[]::new);
    }

    private static CredentialHeader jwt(long seconds, String... audiences) {
        return CredentialHeader.newBuilder()
                .setHeader("Authorization")
                .setActorJwt(ActorJwtSource.newBuilder()
                        .addAllAudiences(List.of(audiences))
                        .setExpirationSeconds(seconds))
                .build();
    }

    private static String verdictOn(CredentialHeader... headers) {
        EgressRule.Builder rule = rule("https(a.test)").toBuilder();
        rule.getHttpsBuilder().getEffectsBuilder().addAllReplaceHeaders(List.of(headers));
        return verdict(List.of(rule.build()));
    }

    private static String verdict(List<EgressRule> rules) {
        try {
            Rules.validate(rules);
            return VALID;
        } catch (InvalidInputException e) {
            return e.getMessage();
        }
    }
}
