package io.sluice.resolver.stream;

/** The mutation log does not continue the resolver's state, so going on could lose a revocation. */
public final class UnusableLogException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    UnusableLogException(String message) {
        super(message);
    }
}
