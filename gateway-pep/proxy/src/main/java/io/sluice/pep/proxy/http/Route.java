package io.sluice.pep.proxy.http;

import io.netty.util.concurrent.Future;

/** The way to the origin of one request. Called on the event loop of the tunnel that carried the request. */
public interface Route {
    /**
     * Yields a stream on the same event loop, or fails with a {@link RefusedException}. Called once for each attempt.
     * The future is cancelled if the caller goes away.
     */
    Future<OriginStream> open(Reuse reuse);

    /** Reports a failed attempt, and says whether another is worth making. One is made only if it is also safe. */
    boolean retriesAfter(Loss loss);
}
