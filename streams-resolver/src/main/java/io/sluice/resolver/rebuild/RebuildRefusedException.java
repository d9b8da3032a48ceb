package io.sluice.resolver.rebuild;

/** A rebuild must not go on. What is in force is as it was. */
public final class RebuildRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    RebuildRefusedException(String message) {
        super(message);
    }
}
