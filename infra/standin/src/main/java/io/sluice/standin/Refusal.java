package io.sluice.standin;

import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;

/** An answer from the worker itself: the Actor has not seen the request. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    private final int status;

    Refusal(HttpResponseStatus status, String reason) {
        super(reason, null, false, false);
        this.status = status.code();
    }

    static Refusal unreachable() {
        return new Refusal(HttpResponseStatus.BAD_GATEWAY, "the Actor's port does not answer");
    }

    FullHttpResponse responseTo(HttpMethod method) {
        FullHttpResponse response =
                Messages.text(method, HttpResponseStatus.valueOf(status), "stand-in worker: " + getMessage());
        if (status == HttpResponseStatus.MISDIRECTED_REQUEST.code()) {
            response.headers().set(Messages.STALE, "true");
        }
        return response;
    }
}
