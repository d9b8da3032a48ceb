package io.sluice.pep.ingress;

import io.sluice.pep.ingress.routing.Eviction;

/** The worker of a binding cannot serve its Actor, and no request has reached it. Routine, so it has no stack trace. */
final class WrongWorkerException extends Exception {
    private static final long serialVersionUID = 1L;

    private final Eviction eviction;

    WrongWorkerException(Eviction eviction) {
        super(eviction.name(), null, false, false);
        this.eviction = eviction;
    }

    Eviction eviction() {
        return eviction;
    }
}
