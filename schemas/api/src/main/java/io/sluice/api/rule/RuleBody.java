package io.sluice.api.rule;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import io.sluice.proto.substrate.CredentialHeader;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.HttpRuleEffects;
import io.sluice.proto.substrate.HttpsRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.proto.substrate.TlsPassthroughRule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The three kinds of rule in one shape, with default ports filled in.
 *
 * @param hasUnknownFields whether the message of this kind has any; the messages inside it carry their own
 */
record RuleBody(
        RuleKind kind,
        List<String> hostnames,
        Ports ports,
        @Nullable HttpRuleEffects effects,
        boolean hasUnknownFields) {
    static final Ports DEFAULT_HTTP_PORTS = Ports.newBuilder().addNumbers(80).build();
    static final Ports DEFAULT_HTTPS_PORTS = Ports.newBuilder().addNumbers(443).build();

    private static final Joiner COMMAS = Joiner.on(", ");

    /** One for each kind that {@code rule} sets. A valid rule sets exactly one. */
    static List<RuleBody> of(EgressRule rule) {
        List<RuleBody> bodies = new ArrayList<>(1);
        if (rule.hasHttp()) {
            HttpRule http = rule.getHttp();
            bodies.add(new RuleBody(
                    RuleKind.HTTP,
                    http.getHostnamesList(),
                    http.hasPorts() ? http.getPorts() : DEFAULT_HTTP_PORTS,
                    http.hasEffects() ? http.getEffects() : null,
                    UnknownFields.in(http)));
        }
        if (rule.hasHttps()) {
            HttpsRule https = rule.getHttps();
            bodies.add(new RuleBody(
                    RuleKind.HTTPS,
                    https.getHostnamesList(),
                    https.hasPorts() ? https.getPorts() : DEFAULT_HTTPS_PORTS,
                    https.hasEffects() ? https.getEffects() : null,
                    UnknownFields.in(https)));
        }
        if (rule.hasTlsPassthrough()) {
            TlsPassthroughRule pass = rule.getTlsPassthrough();
            bodies.add(new RuleBody(
                    RuleKind.TLS_PASSTHROUGH, pass.getHostnamesList(), pass.getPorts(), null, UnknownFields.in(pass)));
        }
        return bodies;
    }

    static boolean isPort(int number) {
        return number >= 1 && number <= 65535;
    }

    List<CredentialHeader> headers() {
        return effects == null ? List.of() : effects.getReplaceHeadersList();
    }

    String describe() {
        String numbers = (ports.getNumbersCount() == 1 ? "port " : "ports ") + COMMAS.join(ports.getNumbersList());
        String replaced = COMMAS.join(Lists.transform(headers(), CredentialHeader::getHeader));
        return kind.field() + " " + COMMAS.join(hostnames) + " on " + (ports.hasAll() ? "all ports" : numbers)
                + (replaced.isEmpty() ? "" : ", replacing " + replaced);
    }
}
