package io.sluice.bench.egress;

import io.sluice.api.rule.RuleKind;
import io.sluice.api.rule.Rules;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.HttpsRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.proto.substrate.TlsPassthroughRule;
import java.util.ArrayList;
import java.util.List;

/** The smallest policy and the largest that a document may hold. */
public final class Policies {
    static final int FEWEST_RULES = 1;
    static final int MOST_RULES = 256;

    private static final List<RuleKind> KINDS = List.of(RuleKind.values());
    private static final Ports ALL_PORTS =
            Ports.newBuilder().setAll(Ports.getDefaultInstance().getAll()).build();

    private Policies() {}

    /**
     * A policy whose last rule allows {@code pattern} on {@code port}. The others are of every kind and shape, and
     * match none of that traffic. Their names include {@code owner}, so that no two owners' policies are alike.
     */
    public static List<EgressRule> endingWith(RuleKind kind, String pattern, int port, int size, String owner) {
        List<EgressRule> rules = new ArrayList<>();
        for (int i = 1; i < size; i++) {
            String name = "n" + i + "." + owner + ".test";
            // Three kinds and five shapes, so every pair of them comes round.
            RuleKind other = KINDS.get(i % KINDS.size());
            rules.add(
                    switch (i % 5) {
                        case 0 -> rule(other, name, numbered(port));
                        case 1 -> rule(other, name, ALL_PORTS);
                        case 2 -> rule(other, "*." + name, numbered(port));
                        case 3 -> rule(other, "*." + name, ALL_PORTS);
                        default -> rule(other, "*", numbered(i));
                    });
        }
        rules.add(rule(kind, pattern, numbered(port)));
        Rules.validate(rules);
        return rules;
    }

    private static Ports numbered(int port) {
        return Ports.newBuilder().addNumbers(port).build();
    }

    private static EgressRule rule(RuleKind kind, String pattern, Ports ports) {
        EgressRule.Builder rule = EgressRule.newBuilder();
        return switch (kind) {
            case HTTP ->
                rule.setHttp(HttpRule.newBuilder().addHostnames(pattern).setPorts(ports))
                        .build();
            case HTTPS ->
                rule.setHttps(HttpsRule.newBuilder().addHostnames(pattern).setPorts(ports))
                        .build();
            case TLS_PASSTHROUGH ->
                rule.setTlsPassthrough(TlsPassthroughRule.newBuilder()
                                .addHostnames(pattern)
                                .setPorts(ports))
                        .build();
        };
    }
}
