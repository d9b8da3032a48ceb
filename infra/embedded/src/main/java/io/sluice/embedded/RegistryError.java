package io.sluice.embedded;

/** A refusal, under the error code that Confluent's API gives it. */
final class RegistryError extends Exception {
    private static final long serialVersionUID = 1L;

    static final int NOT_FOUND = 404;
    static final int INCOMPATIBLE = 409;
    static final int TOO_LARGE = 413;
    static final int NOT_JSON = 415;
    static final int UNKNOWN_SUBJECT = 40401;
    static final int UNKNOWN_VERSION = 40402;
    static final int UNKNOWN_SCHEMA = 40403;
    static final int INVALID_SCHEMA = 42201;
    static final int STORE_FAILED = 50001;

    private final int code;

    RegistryError(int code, String message) {
        super(message);
        this.code = code;
    }

    int code() {
        return code;
    }

    /** A code is an HTTP status, or one with two more digits. */
    int httpStatus() {
        return code < 1000 ? code : code / 100;
    }
}
