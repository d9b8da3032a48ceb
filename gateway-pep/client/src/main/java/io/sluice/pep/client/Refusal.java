package io.sluice.pep.client;

/** Why an Actor got no lease. A 403 is a verdict on the Actor; a 503 means that none could be reached. */
public enum Refusal implements Admission {
    /** The Actor does not exist under this UID, is not running, or has no policy document. */
    NO_POLICY(403, "the Actor is not running or has no egress policy"),
    UNREADABLE(403, "this gateway cannot read the Actor's egress policy"),
    /** No policy is known, but the view is too old to rule out one that is on its way. */
    LAGGING(503, "no egress policy has arrived for the Actor, and policy delivery is behind"),
    UNREACHABLE(503, "no edge answered the policy lookup in time"),
    STALE(503, "this gateway cannot prove that its policies are current"),
    CACHE_FULL(503, "the policy cache is full of entries that are in use"),
    TOO_MANY_WAITING(503, "too many requests are waiting for a policy"),
    SHUTDOWN(503, "this gateway is shutting down");

    private final int httpStatus;
    private final String reason;

    Refusal(int httpStatus, String reason) {
        this.httpStatus = httpStatus;
        this.reason = reason;
    }

    public int httpStatus() {
        return httpStatus;
    }

    /** One line of ASCII, fit to show to the Actor. */
    public String reason() {
        return reason;
    }
}
