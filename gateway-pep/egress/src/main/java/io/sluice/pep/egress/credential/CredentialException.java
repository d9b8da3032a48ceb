package io.sluice.pep.egress.credential;

import static io.sluice.api.InvalidInputException.quote;

import java.util.concurrent.CompletionException;

/**
 * Why a request cannot have its credential. The message is one line in Sluice's own words, fit for the Actor and the
 * audit log. There is never a cause, since a provider's error may quote the secret.
 */
public final class CredentialException extends Exception {
    private static final long serialVersionUID = 1L;

    private final int httpStatus;

    private CredentialException(int httpStatus, String message) {
        super(message, null, false, false);
        this.httpStatus = httpStatus;
    }

    /** There is no such credential, or none for this Actor. */
    static CredentialException denied(String message) {
        return new CredentialException(403, message);
    }

    /** The policy or the gateway's setup has to change. */
    static CredentialException misconfigured(String message) {
        return new CredentialException(500, message);
    }

    /** The source answered, with nothing usable. */
    static CredentialException failed(String message) {
        return new CredentialException(502, message);
    }

    /** Worth another try. */
    static CredentialException unavailable(String message) {
        return new CredentialException(503, message);
    }

    /** The failure of a future, as the failure to fill {@code header}. */
    static CredentialException about(String header, Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        CredentialException known =
                cause instanceof CredentialException expected ? expected : misconfigured("internal error");
        return new CredentialException(
                known.httpStatus, "no credential for " + quote(header) + ": " + known.getMessage());
    }

    /** 403, 500, 502 or 503. */
    public int httpStatus() {
        return httpStatus;
    }
}
