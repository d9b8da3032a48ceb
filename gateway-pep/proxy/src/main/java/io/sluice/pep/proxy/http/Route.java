package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpObject;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The way to the origin of one request. Called on the event loop of the tunnel that carried the request. */
public interface Route {
    /**
     * Yields a stream on the same event loop, or fails with a {@link RefusedException}. Called once for each attempt.
     * The future is cancelled if the caller goes away.
     */
    Future<OriginStream> open(Reuse reuse);

    /** Reports a failed attempt, and says whether another is worth making. One is made only if it is also safe. */
    boolean retriesAfter(Loss loss);

    /**
     * Sees each part of a response before the caller does, and may change its headers.
     *
     * @return false if it says that the request was {@linkplain Loss#TURNED_AWAY turned away}. Only the route limits
     *     how often it is then sent again
     */
    default boolean passes(HttpObject responsePart) {
        return true;
    }

    /** How long after the end of the request its response may take to begin, or null for no limit. */
    default @Nullable Duration responseLimit() {
        return null;
    }
}
