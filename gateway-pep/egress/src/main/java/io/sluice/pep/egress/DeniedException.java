package io.sluice.pep.egress;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.sluice.pep.proxy.http.RefusedException;

/** A denial with its one-line reason, which is fit to show to the Actor. */
final class DeniedException extends RefusedException {
    private static final long serialVersionUID = 1L;

    private final Denial denial;
    private final String reason;

    DeniedException(Denial denial, String reason) {
        super(
                HttpResponseStatus.valueOf(denial.httpStatus()),
                (denial.httpStatus() < 500 ? "egress denied: " : "egress failed: ") + reason);
        this.denial = denial;
        this.reason = reason;
    }

    String reason() {
        return reason;
    }

    Denial denial() {
        return denial;
    }
}
