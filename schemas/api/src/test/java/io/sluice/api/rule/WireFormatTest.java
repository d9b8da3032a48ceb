package io.sluice.api.rule;

import static io.sluice.api.rule.Notation.rule;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnknownFieldSet;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class WireFormatTest {
    /** Worked out from Substrate's field numbers, not from our own schema. */
    private static final byte[] POLICY = hex(
            "0a 17", // metadata
            "  0a01 73  1201 64  1a01 75  2007  2a02 0801  3202 0802  3a02 0803",
            "12 0c  0a 0a", // rule: http
            "  0a01 61  1205 1203 50 903f",
            "12 2b  12 29", // rule: https
            "  0a01 62  1205 1203 bb03 01",
            "  1a1d", // effects
            "    0a09 0a01 4b 1201 70 1a01 55",
            "    0a10 0a01 4a 1203 702020 2206 0a01 76 10d804",
            "12 09  1a 07", // rule: tls_passthrough
            "  0a01 2a  1202 0a00");

    @Test
    void substratesBytesMeanTheSameHere() throws IOException {
        EgressPolicy expected = TextFormat.parse("""
                metadata { atespace: "s" name: "d" uid: "u" version: 7
                  create_time { seconds: 1 } update_time { seconds: 2 } delete_time { seconds: 3 } }
                rules { http { hostnames: "a" ports { numbers: [80, 8080] } } }
                rules { https { hostnames: "b" ports { numbers: [443, 1] } effects {
                  replace_headers { header: "K" prefix: "p" credential_uri: "U" }
                  replace_headers { header: "J" prefix: "p  " actor_jwt { audiences: "v" expiration_seconds: 600 } } } } }
                rules { tls_passthrough { hostnames: "*" ports { all {} } } }
                """, EgressPolicy.class);

        assertThat(EgressPolicy.parseFrom(POLICY)).isEqualTo(expected);
        assertThat(expected.toByteArray()).isEqualTo(POLICY);
    }

    @Test
    void anEffectivePolicyHoldsSubstratesRulesInFieldOne() throws IOException {
        assertThat(EffectiveEgressPolicy.parseFrom(hex("0a09 0a07 0a01 2a 1202 0a00"))
                        .getRulesList())
                .containsExactly(rule("http(*; all)"));
    }

    @Test
    void anUnknownFieldAtAnyDepthIsInvalidAndLetsNoBroaderRuleWin() throws IOException {
        String body = """
                { hostnames: "a.test" ports { all {} } effects { replace_headers {
                  header: "K" actor_jwt { audiences: "v" expiration_seconds: 600 } } } }""";
        List<Message> extended = new ArrayList<>();
        for (EgressRule known : List.of(
                TextFormat.parse("http " + body, EgressRule.class),
                TextFormat.parse("https " + body, EgressRule.class),
                rule("pass(a.test; all)"))) {
            Rules.validate(List.of(rule("http(*)"), known));
            extended.addAll(withOneUnknownField(known));
        }
        extended.add(EgressRule.parseFrom(hex("2200"))); // a fourth kind of rule

        assertThat(extended).hasSize(7 + 7 + 4 + 1).allSatisfy(unknown -> {
            List<EgressRule> rules = List.of(rule("http(*)"), (EgressRule) unknown);
            assertThatThrownBy(() -> Rules.validate(rules)).hasMessageStartingWith("rules[1]: has a field that");
            CompiledPolicy policy = CompiledPolicy.compile(Rules.withDefaults(rules));
            assertThat(policy.isEmpty()).isTrue();
            assertThat(policy.cleartext(Host.parseAuthority("a.test"), 80)).isNull();
        });
    }

    /** One copy of {@code message} for itself and for each message inside it. */
    private static List<Message> withOneUnknownField(Message message) throws IOException {
        List<Message> copies = new ArrayList<>();
        copies.add(message.toBuilder()
                .setUnknownFields(UnknownFieldSet.parseFrom(hex("7801")))
                .build());
        for (var field : message.getAllFields().entrySet()) {
            boolean repeated = field.getKey().isRepeated();
            Object value = repeated ? message.getRepeatedField(field.getKey(), 0) : field.getValue();
            if (value instanceof Message inner) {
                for (Message copy : withOneUnknownField(inner)) {
                    copies.add(message.toBuilder()
                            .setField(field.getKey(), repeated ? List.of(copy) : copy)
                            .build());
                }
            }
        }
        return copies;
    }

    private static byte[] hex(String... lines) {
        return HexFormat.of().parseHex(String.join("", lines).replace(" ", ""));
    }
}
