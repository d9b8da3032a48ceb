package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;

/** Decides where each request goes. Called on the event loop of the tunnel that carried the request. */
public interface Router {
    /**
     * Yields an {@linkplain OriginConnection#isIdle idle} connection on the same event loop, or fails with a {@link
     * RefusedException}. The router owns the connection, and closes it when it has no more use for it.
     *
     * @param authority the request's only Host header, unvalidated, and empty if there is none
     */
    Future<OriginConnection> route(HttpRequest head, String authority);

    /** Reports a request that was refused for its form, and so never routed. */
    void onMalformed();
}
