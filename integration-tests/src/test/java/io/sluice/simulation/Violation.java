package io.sluice.simulation;

/** A broken promise. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    Violation(Observer checker, String what) {
        super(checker.getClass().getSimpleName() + ": " + what);
    }
}
