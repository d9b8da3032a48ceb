package io.sluice.pep.ingress.routing;

/** An Actor has no worker to be reached at. The message is one line that is fit to show the caller. */
public final class RoutingException extends Exception {
    private static final long serialVersionUID = 1L;

    private final int httpStatus;

    public RoutingException(int httpStatus, String reason) {
        // An expected outcome that many callers may share, so it has neither a stack trace nor mutable state.
        super(reason, null, false, false);
        this.httpStatus = httpStatus;
    }

    public int httpStatus() {
        return httpStatus;
    }
}
