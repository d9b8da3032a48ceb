package io.sluice.api.rule;

import io.sluice.proto.substrate.EgressRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A policy ready to decide requests, each in constant time. Immutable.
 *
 * <p>An exact name beats {@code *.suffix}, which beats {@code *}; then a numbered port beats all ports; then the
 * earlier rule wins. Every decision takes the port that the tunnel was opened to, and a null result denies.
 */
public final class CompiledPolicy {
    private static final CompiledPolicy EMPTY = new CompiledPolicy(List.of());

    private final RuleIndex http = new RuleIndex();
    private final RuleIndex https = new RuleIndex();
    private final RuleIndex tls = new RuleIndex();
    private final boolean empty;

    private CompiledPolicy(List<EgressRule> rules) {
        for (int i = 0; i < rules.size(); i++) {
            for (RuleBody body : RuleBody.of(rules.get(i))) {
                (body.kind() == RuleKind.HTTP ? http : tls).add(i, body);
                if (body.kind() == RuleKind.HTTPS) {
                    https.add(i, body);
                }
            }
        }
        empty = rules.isEmpty();
    }

    /**
     * Compiles rules that need not be valid: an invalid pattern or port matches nothing, and so does a rule of no kind.
     *
     * <p>One rule whose meaning is in doubt empties the whole policy. Dropping it alone would let a broader rule win in
     * its place, without the limits or the effects that it stated.
     */
    public static CompiledPolicy compile(List<EgressRule> rules) {
        return rules.stream().allMatch(CompiledPolicy::isUnderstood) ? new CompiledPolicy(rules) : EMPTY;
    }

    /** Whether there is no rule to apply, so that even opening a tunnel is refused. */
    public boolean isEmpty() {
        return empty;
    }

    /** Decides a cleartext request. */
    public @Nullable Match cleartext(Host host, int port) {
        return http.find(host, port);
    }

    /** Decides whether a TLS connection is intercepted, relayed unread or closed. */
    public @Nullable Match clientHello(Host sni, int port) {
        return tls.find(sni, port);
    }

    /** Decides a request inside intercepted TLS. Both names need an {@code https} rule, and the host's decides. */
    public @Nullable Match intercepted(Host sni, Host host, int port) {
        return https.find(sni, port) == null ? null : https.find(host, port);
    }

    private static boolean isUnderstood(EgressRule rule) {
        List<RuleBody> bodies = RuleBody.of(rule);
        if (UnknownFields.in(rule) || bodies.size() > 1) {
            return false;
        }
        for (RuleBody body : bodies) {
            if (UnknownFields.anywhereIn(body)
                    || (body.ports().hasAll() && body.ports().getNumbersCount() > 0)) {
                return false;
            }
        }
        return true;
    }
}
