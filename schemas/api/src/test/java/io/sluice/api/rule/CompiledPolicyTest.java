package io.sluice.api.rule;

import static io.sluice.api.rule.Notation.rule;
import static io.sluice.api.rule.Notation.rules;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.proto.substrate.EgressRule;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompiledPolicyTest {
    private static final String MIXED =
            "https(*) , pass(pin.shop.test; all) , https(*.shop.test) , pass(*.cdn.test; 443)";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', nullValues = "deny", textBlock = """
            A1  | []                                         | shop.test          | 80   | deny
            A2  | http(shop.test)                            | shop.test          | 80   | 0
            A3  | http(shop.test)                            | shop.example       | 80   | deny
            A4  | http(shop.test)                            | eu.shop.test       | 80   | deny
            A5  | http(shop.test)                            | myshop.test        | 80   | deny
            A6  | http(*.shop.test)                          | eu.shop.test       | 80   | 0
            A8  | http(*.shop.test)                          | x.eu.shop.test     | 80   | deny
            A9  | http(*.shop.test)                          | .shop.test         | 80   | deny
            A10 | http(*.test)                               | shop.test          | 80   | 0
            A12 | http(*)                                    | x.eu.shop.test     | 80   | 0
            A13 | http(blog.test shop.test)                  | shop.test          | 80   | 0
            A14 | http(eu.shop.test)                         | EU.Shop.test       | 80   | 0
            A16 | http(*)                                    | 198.51.100.4       | 80   | 0
            A18 | http(shop.test *.shop.test)                | 198.51.100.4       | 80   | deny
            A21 | http(shop.test; 3000)                      | shop.test          | 3000 | 0
            A22 | http(shop.test; 3000)                      | shop.test          | 80   | deny
            A23 | http(shop.test; all)                       | shop.test          | 3000 | 0
            A25 | pass(*; all)                               | shop.test          | 80   | deny
            A26 | http(*)                                    | ''                 | 80   | deny
            A27 | http(*)                                    | sh op.test         | 80   | deny
            A29 | http(*)                                    | shop.test:0        | 80   | deny
            A30 | http(*)                                    | shop.test:70000    | 80   | deny
            A32 | http(*)                                    | café.test          | 80   | deny
            A33 | http(*)                                    | [fe80::2%25en0]:80 | 80   | deny
            A34 | http(*)                                    | shop.test/cart     | 80   | deny
            B1  | http(*.shop.test) , http(eu.shop.test)     | eu.shop.test       | 80   | 1
            B2  | http(*) , http(*.shop.test)                | eu.shop.test       | 80   | 1
            B5  | http(* eu.shop.test) , http(*.shop.test)   | eu.shop.test       | 80   | 0
            B7  | http(*.shop.test) , http(*.shop.test)      | eu.shop.test       | 80   | 0
            B8  | none() , http(shop.test)                   | shop.test          | 80   | 1
            B9  | http(ok.test NO.test)                      | ok.test            | 80   | 0
            B10 | http(ok.test NO.test)                      | no.test            | 80   | deny
            the port in Host is ignored    | http(a.test; 3000)                  | a.test:3000 | 80 | deny
            a numbered port beats all      | http(a.test; all) , http(a.test)    | a.test      | 80 | 1
            the name ranks before the port | http(*.test) , http(a.test; all)    | a.test      | 80 | 1
            port 0 does not mean all       | http(a.test; 0)                     | a.test      | 80 | deny
            """)
    void decidesCleartextRequests(String id, String policy, String authority, int port, Integer winner) {
        assertThat(cleartext(policy, authority, port)).as(id).isEqualTo(winner);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', nullValues = "close", textBlock = """
            C1  | https(shop.test)            | shop.test     | 443   | HTTPS
            C2  | https(shop.test)            | shop.test     | 9443  | close
            C3  | https(shop.test; 7443 9443) | shop.test     | 9443  | HTTPS
            C4  | https(shop.test; all)       | shop.test     | 20000 | HTTPS
            C5  | pass(db.test; all)          | db.test       | 9443  | TLS_PASSTHROUGH
            C6  | http(shop.test)             | shop.test     | 443   | close
            C7  | mixed                       | pin.shop.test | 443   | TLS_PASSTHROUGH
            C8  | mixed                       | eu.shop.test  | 443   | HTTPS
            C10 | mixed                       | blog.test     | 443   | HTTPS
            passthrough has no default port | pass(db.test) | db.test | 443 | close
            """)
    void decidesClientHellos(String id, String policy, String sni, int port, RuleKind outcome) {
        Match match = compile(policy.equals("mixed") ? MIXED : policy).clientHello(Host.parseServerName(sni), port);

        assertThat(match == null ? null : match.kind()).as(id).isEqualTo(outcome);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', nullValues = "deny", textBlock = """
            D1 | https(a.test)                   | a.test | a.test | 0
            D2 | https(a.test) , https(b.test)   | a.test | b.test | 1
            D3 | https(a.test)                   | a.test | z.test | deny
            D4 | http(a.test) , https(a.test)+fx | a.test | a.test | 1
            D5 | https(a.test)                   | z.test | a.test | deny
            D6 | https(*)                        | ''     | a.test | deny
            D7 | http(a.test) , https(b.test)    | a.test | b.test | deny
            D8 | pass(*; 443)                    | a.test | a.test | deny
            """)
    void decidesRequestsInsideInterceptedTls(String id, String policy, String sni, String host, Integer winner) {
        Host serverName = Host.parseServerName(sni);
        Match match =
                serverName == null ? null : compile(policy).intercepted(serverName, Host.parseAuthority(host), 443);

        assertThat(match == null ? null : match.rule()).as(id).isEqualTo(winner);
    }

    // D4
    @Test
    void onlyTheWinnersEffectsApply() {
        CompiledPolicy policy = compile("https(*) , https(a.test)+fx , http(*)+fx , http(a.test)");
        Host host = Host.parseServerName("a.test");

        assertThat(policy.intercepted(host, host, 443).effects()).containsExactly(Notation.KEY);
        assertThat(policy.cleartext(host, 80).effects()).isEmpty();
    }

    // P1
    @ParameterizedTest
    @ValueSource(strings = {"api.example.test", "API.Example.TEST", "api.example.test.", "API.EXAMPLE.TEST."})
    void caseAndATrailingDotNeverChangeTheVerdictEvenInTurkish(String spelling) {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        try {
            String policy = "http(*) , http(api.example.test) , pass(api.example.test; 443)";
            assertThat(cleartext(policy, spelling, 80)).isEqualTo(1);
            assertThat(cleartext(policy, spelling + ":80", 80)).isEqualTo(1);
            assertThat(compile(policy)
                            .clientHello(Host.parseServerName(spelling), 443)
                            .rule())
                    .isEqualTo(2);
        } finally {
            Locale.setDefault(before);
        }
    }

    // P1
    @ParameterizedTest
    @CsvSource({
        "api.example.test, true",
        "example.test, false",
        "v2.api.example.test, false",
        "notexample.test, false",
        "api.notexample.test, false",
        "api.example.test.evil.test, false"
    })
    void aWildcardMeansOneLabelInHostAndSniAlike(String name, boolean allowed) {
        CompiledPolicy policy = compile("http(*.example.test) , pass(*.example.test; 443)");

        assertThat(policy.cleartext(Host.parseAuthority(name), 80) != null).isEqualTo(allowed);
        assertThat(policy.clientHello(Host.parseServerName(name), 443) != null).isEqualTo(allowed);
    }

    // P2
    @Test
    void anInternationalNameIsNeverMappedOntoAnother() {
        assertThat(cleartext("http(strasse.test)", "xn--strae-oqa.test", 80)).isNull();
        assertThat(cleartext("http(strasse.test)", "straße.test", 80)).isNull();
        assertThat(cleartext("http(xn--strae-oqa.test)", "strasse.test", 80)).isNull();
        assertThat(cleartext("http(xn--strae-oqa.test)", "xn--strae-oqa.test", 80))
                .isZero();
        // The Kelvin sign lowercases to an ASCII k.
        assertThat(cleartext("http(kafka.test)", "\u212Aafka.test", 80)).isNull();
    }

    @Test
    void onlyAPolicyWithNoRulesIsEmpty() {
        assertThat(compile("[]").isEmpty()).isTrue();
        assertThat(compile("http(a.test)").isEmpty()).isFalse();
    }

    @Test
    void anAmbiguousRuleEmptiesThePolicy() {
        EgressRule twoKinds = rule("http(a.test)").toBuilder()
                .mergeFrom(rule("https(a.test)"))
                .build();

        assertThat(CompiledPolicy.compile(List.of(rule("http(*)"), twoKinds)).isEmpty())
                .isTrue();
        assertThat(cleartext("http(*) , http(a.test; all 81)", "a.test", 80)).isNull();
    }

    private static CompiledPolicy compile(String policy) {
        return CompiledPolicy.compile(rules(policy));
    }

    private static Integer cleartext(String policy, String authority, int port) {
        Host host = Host.parseAuthority(authority);
        Match match = host == null ? null : compile(policy).cleartext(host, port);
        return match == null ? null : match.rule();
    }
}
