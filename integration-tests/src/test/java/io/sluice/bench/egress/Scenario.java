package io.sluice.bench.egress;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static io.sluice.bench.egress.Policies.MOST_RULES;

import io.sluice.api.rule.RuleKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One kind of traffic. */
record Scenario(RuleKind kind, Outer outer, Operation operation) {
    /** The protocol of the CONNECT. */
    enum Outer {
        H1,
        H2
    }

    enum Operation {
        /** A new tunnel and a new origin connection, for one request. */
        TUNNEL,
        /** One more request in an open tunnel. */
        REQUEST,
        /** One more large body from an open tunnel. */
        DOWNLOAD,
        /** A new tunnel for one request, which then stays open. */
        HOLD
    }

    /** Those that are timed under the smallest policy and the largest. */
    static List<Scenario> all() {
        List<Scenario> all = new ArrayList<>();
        for (RuleKind kind : RuleKind.values()) {
            for (Outer outer : Outer.values()) {
                all.add(new Scenario(kind, outer, Operation.TUNNEL));
                // The gateway neither sees nor decides the requests that it relays.
                if (kind != RuleKind.TLS_PASSTHROUGH) {
                    all.add(new Scenario(kind, outer, Operation.REQUEST));
                }
            }
        }
        return all;
    }

    List<String> rows() {
        return List.of(
                cpuRow(FEWEST_RULES), rateRow(FEWEST_RULES), cpuRow(MOST_RULES), rateRow(MOST_RULES), ratioRow());
    }

    String cpuRow(int rules) {
        return id() + "-" + rules;
    }

    String rateRow(int rules) {
        return cpuRow(rules) + "-rate";
    }

    String ratioRow() {
        return id() + "-ratio";
    }

    private String id() {
        String rule = kind == RuleKind.TLS_PASSTHROUGH ? "passthrough" : kind.field();
        return ("egress-" + rule + "-" + outer + "-" + operation).toLowerCase(Locale.ROOT);
    }
}
