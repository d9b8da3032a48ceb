package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpRequest;

/** Decides where each request goes. Called on the event loop of the tunnel that carried the request. */
public interface Router {
    /**
     * The router and its route may change the headers of {@code head}.
     *
     * @param authority the request's only Host header, unvalidated, and empty if there is none
     * @param http2 whether the caller speaks HTTP/2
     */
    Route route(HttpRequest head, String authority, boolean http2) throws RefusedException;

    /** If so, WebSocket is relayed and other offers to upgrade are ignored. If not, they are all refused. */
    default boolean takesUpgrades() {
        return false;
    }

    /** Reports a request that was refused for its form, and so never routed. */
    void onMalformed(RefusedException refusal);

    /** Admits one of the many requests that an HTTP/2 caller may have under way, each with buffers of its own. */
    default void onStreamOpened() throws RefusedException {}

    /** Follows each stream that was admitted, once nothing of it is left. */
    default void onStreamClosed() {}
}
