package io.sluice.api.rule;

import static io.sluice.api.InvalidInputException.quote;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.sluice.api.InvalidInputException;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.Ports;
import java.util.List;
import java.util.Map;

/** Decides whether the rules of one document may be written, by the same checks as Substrate's API. */
public final class Rules {
    private static final int MAX_RULES = 256;
    private static final RepeatedField HOSTNAMES = new RepeatedField("hostnames", 256);
    private static final RepeatedField NUMBERS = new RepeatedField("ports.numbers", 16);

    private Rules() {}

    /** Throws an error that names the first fault, with a field such as {@code rules[2].http.hostnames[0]}. */
    public static void validate(List<EgressRule> rules) {
        if (rules.size() > MAX_RULES) {
            throw new InvalidInputException(
                    "rules", "must have at most " + MAX_RULES + " entries, and has " + rules.size());
        }
        RuleIndex earlier = new RuleIndex();
        for (int i = 0; i < rules.size(); i++) {
            try {
                earlier.add(i, validateRule(rules.get(i), earlier));
            } catch (InvalidInputException e) {
                throw e.within("rules[" + i + "]");
            }
        }
    }

    /** The same rules as Substrate stores them: {@code http} on port 80 and {@code https} on 443 unless they say. */
    public static List<EgressRule> withDefaults(List<EgressRule> rules) {
        return rules.stream().map(Rules::withDefaultPorts).toList();
    }

    /** One line for people, such as {@code http a.test, b.test on port 80}. */
    public static String describe(EgressRule rule) {
        return RuleBody.of(rule).stream().map(RuleBody::describe).collect(joining("; "));
    }

    private static EgressRule withDefaultPorts(EgressRule rule) {
        if (rule.hasHttp() && !rule.getHttp().hasPorts()) {
            return rule.toBuilder()
                    .setHttp(rule.getHttp().toBuilder().setPorts(RuleBody.DEFAULT_HTTP_PORTS))
                    .build();
        }
        if (rule.hasHttps() && !rule.getHttps().hasPorts()) {
            return rule.toBuilder()
                    .setHttps(rule.getHttps().toBuilder().setPorts(RuleBody.DEFAULT_HTTPS_PORTS))
                    .build();
        }
        return rule;
    }

    private static RuleBody validateRule(EgressRule rule, RuleIndex earlier) {
        List<RuleBody> bodies = RuleBody.of(rule);
        if (UnknownFields.in(rule) || bodies.stream().anyMatch(UnknownFields::anywhereIn)) {
            throw new InvalidInputException("", "has a field that this version of Sluice does not know");
        }
        if (bodies.size() != 1) {
            throw new InvalidInputException("", "must set exactly one of http, https and tlsPassthrough");
        }
        RuleBody body = bodies.getFirst();
        try {
            HOSTNAMES.validate(body.hostnames(), identity(), Rules::validatePattern);
            validatePorts(body.ports());
            if (body.effects() != null) {
                Effects.validate(body.headers());
            }
            refuseTies(body, earlier);
        } catch (InvalidInputException e) {
            throw e.within(body.kind().field());
        }
        return body;
    }

    private static void validatePattern(String pattern) {
        if (!HostNames.isPattern(pattern)) {
            throw new InvalidInputException("", quote(pattern) + " " + faultIn(pattern));
        }
    }

    private static String faultIn(String pattern) {
        if (!CharMatcher.ascii().matchesAllOf(pattern)) {
            return "must be ASCII; write an international name in punycode (xn--...)";
        }
        Host host = Host.parseAuthority(pattern);
        if (host != null && host.isAddress()) {
            return "is an IP address; rules take names, and only * matches an address";
        }
        if (CharMatcher.anyOf(":/").matchesAnyOf(pattern)) {
            return "must be a name alone, with no scheme, port or path";
        }
        if (HostNames.isPattern(Ascii.toLowerCase(pattern))) {
            return "must be lowercase";
        }
        if (pattern.endsWith(".")) {
            return "must not end with a dot";
        }
        if (pattern.length() > HostNames.MAX_LENGTH) {
            return "must be at most " + HostNames.MAX_LENGTH + " characters";
        }
        return "must be a DNS name of lowercase letters, digits and hyphens, or *.<name>, or *";
    }

    private static void validatePorts(Ports ports) {
        boolean hasNumbers = ports.getNumbersCount() > 0;
        if (hasNumbers == ports.hasAll()) {
            throw new InvalidInputException("ports", "must set exactly one of numbers and all");
        }
        if (hasNumbers) {
            NUMBERS.validate(ports.getNumbersList(), identity(), port -> {
                if (!RuleBody.isPort(port)) {
                    throw new InvalidInputException("", "must be 1 to 65535, and is " + port);
                }
            });
        }
    }

    /** Rules are unordered, so two of equal rank for the same traffic would leave the winner undefined. */
    private static void refuseTies(RuleBody body, RuleIndex earlier) {
        List<Integer> ports = body.ports().hasAll()
                ? List.of(RuleIndex.ALL_PORTS)
                : body.ports().getNumbersList();
        for (int i = 0; i < body.hostnames().size(); i++) {
            String pattern = body.hostnames().get(i);
            Map<Integer, Match> claims = earlier.claims(pattern);
            for (int port : ports) {
                Match rival = claims.get(port);
                if (rival != null) {
                    String where = port == RuleIndex.ALL_PORTS ? "all ports" : "port " + port;
                    throw new InvalidInputException(
                            HOSTNAMES.entry(i),
                            quote(pattern) + " on " + where + " is already in rules[" + rival.rule() + "]");
                }
            }
        }
    }
}
