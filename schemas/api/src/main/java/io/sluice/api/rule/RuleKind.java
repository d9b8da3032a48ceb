package io.sluice.api.rule;

/** What a rule does with the traffic that it matches. */
public enum RuleKind {
    /** Forwards cleartext requests. */
    HTTP("http"),
    /** Terminates TLS and forwards the requests inside. */
    HTTPS("https"),
    /** Relays TLS unread. */
    TLS_PASSTHROUGH("tlsPassthrough");

    private final String field;

    RuleKind(String field) {
        this.field = field;
    }

    /** This kind's field in a policy file. */
    public String field() {
        return field;
    }
}
