package io.sluice.pep.proxy.http;

/** How an attempt at a request failed. */
public enum Loss {
    /** The origin provably did not act on it. */
    UNSENT,
    /** A connection that had served before closed without a word. The request may or may not have arrived. */
    STALE,
    /** A new connection, or the request's own stream, closed without a word. */
    UNANSWERED,
    /** The response broke off. */
    CUT_SHORT,
    /** The response is not well-formed. */
    MALFORMED
}
