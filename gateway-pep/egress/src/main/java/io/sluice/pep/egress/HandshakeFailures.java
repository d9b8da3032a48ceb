package io.sluice.pep.egress;

import com.google.common.base.Throwables;
import io.sluice.api.InvalidInputException;

/** Words a failed TLS handshake for the audit log and for a refusal. */
final class HandshakeFailures {
    private HandshakeFailures() {}

    /** Quoted, because the message can hold names from a peer's certificate. */
    static String describe(Throwable failure) {
        String message = Throwables.getRootCause(failure).getMessage();
        return message == null ? "the connection closed" : InvalidInputException.quote(message);
    }
}
