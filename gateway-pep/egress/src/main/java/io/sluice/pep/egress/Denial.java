package io.sluice.pep.egress;

/** Why the gateway did not let something through. The lowercase name is the {@code outcome} tag of its metrics. */
enum Denial {
    MALFORMED(400),
    /** The TLS handshake failed, or the certificate is not a current one of an Actor. */
    CERTIFICATE(403),
    ACTOR_LIMIT(503),
    GATEWAY_LIMIT(503),
    /** Closed unanswered, as the oldest of too many pending connections. */
    HANDSHAKE_LIMIT(503),
    NO_POLICY(403),
    POLICY_UNAVAILABLE(503),
    /** The generation ended between the lookup and its use. */
    REVOKED(403),
    SILENCE(408),
    /** The Host or the server name is missing or not valid. */
    BAD_HOST(403),
    NO_RULE(403),
    /** An {@code https} rule decides, and the gateway has no CA to intercept with. Relaying would widen the rule. */
    UNSUPPORTED_RULE(403),
    /** No leaf could be made, or the Actor did not complete the handshake, as when it does not trust the CA. */
    INTERCEPTION_FAILED(502),
    CREDENTIAL_DENIED(403),
    CREDENTIAL_MISCONFIGURED(500),
    CREDENTIAL_FAILED(502),
    CREDENTIAL_UNAVAILABLE(503),
    FORBIDDEN_ADDRESS(403),
    UNRESOLVED(503),
    UNREACHABLE(502),
    /** The TLS handshake with the origin failed. */
    UNTRUSTED_ORIGIN(502);

    private final int httpStatus;

    Denial(int httpStatus) {
        this.httpStatus = httpStatus;
    }

    int httpStatus() {
        return httpStatus;
    }
}
