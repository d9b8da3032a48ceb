package io.sluice.pep.ingress;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.sluice.pep.proxy.http.HeldBody;

/** The kind of connection that a request needs to its Actor. */
enum Passage {
    /** HTTP/1.1 of a small, known size, whose tunnel can share a {@link Carrier} with those of other Actors. */
    SHARED,
    /** HTTP/1.1 that may send any amount. */
    PRIVATE,
    /** HTTP/2, which may too. */
    GRPC;

    /** {@code http2} is whether the caller speaks it. */
    static Passage of(HttpRequest head, boolean http2) {
        if (http2 && isGrpc(head)) {
            return GRPC;
        }
        return HeldBody.fits(head) && !head.headers().contains(HttpHeaderNames.UPGRADE) ? SHARED : PRIVATE;
    }

    private static boolean isGrpc(HttpRequest head) {
        String type = head.headers().get(HttpHeaderNames.CONTENT_TYPE, "");
        return type.startsWith("application/grpc") && !type.startsWith("application/grpc-web");
    }
}
