package io.sluice.events;

import org.apache.kafka.common.errors.SerializationException;

/** A value that is no mutation. It is bad input: reading it again will not help. */
public final class UnreadableMutationException extends SerializationException {
    private static final long serialVersionUID = 1L;

    public UnreadableMutationException(String message) {
        super(message);
    }

    public UnreadableMutationException(String message, Throwable cause) {
        super(message, cause);
    }
}
