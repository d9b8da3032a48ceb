package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpResponseStatus;

/** How an attempt at a request failed. */
public enum Loss {
    /** The origin provably did not act on it. */
    UNSENT,
    /** A proxy in front of the origin answered that it is the wrong one to ask, and passed nothing on. */
    TURNED_AWAY,
    /** A connection that had served before closed without a word. The request may or may not have arrived. */
    STALE,
    /** A new connection, or the request's own stream, closed without a word. */
    UNANSWERED,
    /** The response broke off. */
    CUT_SHORT,
    /** The response is not well-formed. */
    MALFORMED;

    /** What the caller is told when there is to be no other attempt. */
    RefusedException toRefusal() {
        return switch (this) {
            case TURNED_AWAY ->
                new RefusedException(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        "the origin has moved, and the request could not be sent again");
            case MALFORMED ->
                new RefusedException(HttpResponseStatus.BAD_GATEWAY, "the origin's response is not well-formed");
            case UNSENT, STALE, UNANSWERED, CUT_SHORT ->
                new RefusedException(
                        HttpResponseStatus.BAD_GATEWAY, "the origin closed the connection without answering");
        };
    }
}
