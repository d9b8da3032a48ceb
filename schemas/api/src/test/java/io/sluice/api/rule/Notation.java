package io.sluice.api.rule;

import com.google.common.base.Splitter;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.proto.substrate.AllPorts;
import io.sluice.proto.substrate.CredentialHeader;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.HttpRuleEffects;
import io.sluice.proto.substrate.HttpsRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.proto.substrate.TlsPassthroughRule;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Policies in brief: {@code http(a.test *.b.test; 80 81)+fx , pass(*; all)}. A rule of no kind is {@code none()}. */
final class Notation {
    static final CredentialHeader KEY = CredentialHeader.newBuilder()
            .setHeader("X-Key")
            .setCredentialUri("ate-secret://vault.test/kv/a")
            .build();

    private static final Pattern RULE = Pattern.compile("(\\w+)\\(([^;]*)(?:; (.*))?\\)(\\+fx)?");
    private static final Splitter WORDS = Splitter.on(' ').omitEmptyStrings();

    private Notation() {}

    static List<EgressRule> rules(String policy) {
        return policy.equals("[]")
                ? List.of()
                : Splitter.on(" , ").splitToStream(policy).map(Notation::rule).toList();
    }

    static EgressRule rule(String text) {
        Matcher parts = RULE.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        HttpRule.Builder body = HttpRule.newBuilder().addAllHostnames(WORDS.split(parts.group(2)));
        if (parts.group(3) != null) {
            body.setPorts(ports(parts.group(3)));
        }
        if (parts.group(4) != null) {
            body.setEffects(HttpRuleEffects.newBuilder().addReplaceHeaders(KEY));
        }
        EgressRule.Builder rule = EgressRule.newBuilder();
        try {
            // The three kinds share their field numbers.
            switch (parts.group(1)) {
                case "http" -> rule.setHttp(body);
                case "https" -> rule.setHttps(HttpsRule.parseFrom(body.build().toByteString()));
                case "pass" ->
                    rule.setTlsPassthrough(
                            TlsPassthroughRule.parseFrom(body.build().toByteString()));
                case "none" -> rule.clear();
                default -> throw new IllegalArgumentException(text);
            }
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException(e);
        }
        return rule.build();
    }

    private static Ports ports(String text) {
        Ports.Builder ports = Ports.newBuilder();
        for (String port : WORDS.split(text)) {
            if (port.equals("all")) {
                ports.setAll(AllPorts.getDefaultInstance());
            } else {
                ports.addNumbers(Integer.parseInt(port));
            }
        }
        return ports.build();
    }
}
