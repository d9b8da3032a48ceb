package io.sluice.pep.egress;

import com.google.protobuf.TextFormat;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Rules;
import io.sluice.proto.substrate.EgressRule;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Compiles policies written as {@code http(a.test *.b.test; 80 81)+fx , pass(*; all)}. */
final class RuleNotation {
    private static final Pattern RULE = Pattern.compile("(\\w+)\\(([^;)]*)(?:; ([^)]*))?\\)(\\+fx)?");
    private static final String EFFECTS =
            "effects { replace_headers { header: 'X-Key' credential_uri: 'ate-secret://vault.test/kv/a' } }";

    private RuleNotation() {}

    static CompiledPolicy compile(String policy) {
        return CompiledPolicy.compile(Rules.withDefaults(
                RULE.matcher(policy).results().map(RuleNotation::rule).toList()));
    }

    private static EgressRule rule(MatchResult parts) {
        if (parts.group(1).equals("none")) {
            return EgressRule.getDefaultInstance();
        }
        String ports = parts.group(3) == null
                ? ""
                : "ports { numbers: [" + parts.group(3).replace(' ', ',') + "] }";
        String text = "%s { hostnames: ['%s'] %s %s }"
                .formatted(
                        parts.group(1).replace("pass", "tls_passthrough"),
                        parts.group(2).replace(" ", "','"),
                        ports.replace("numbers: [all]", "all {}"),
                        parts.group(4) == null ? "" : EFFECTS);
        try {
            return TextFormat.parse(text, EgressRule.class);
        } catch (TextFormat.ParseException e) {
            throw new IllegalArgumentException(text, e);
        }
    }
}
