package io.sluice.events;

/** The schema registry is silent, failing, refuses us or lacks our schema. It says nothing about any record. */
public final class RegistryUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public RegistryUnavailableException(String message) {
        super(message);
    }
}
