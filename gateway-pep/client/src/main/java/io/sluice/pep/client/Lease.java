package io.sluice.pep.client;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.api.rule.CompiledPolicy;

/** The right to act on one generation of an Actor's policy. Keeps it cached until closed or revoked. */
public non-sealed interface Lease extends Admission, AutoCloseable {
    ActorIdentity actor();

    Generation generation();

    CompiledPolicy policy();

    /** Whether the lease may still be acted on. Once false, it stays false. */
    boolean isValid();

    /** Gives the lease up. Closing again, or after a revocation, does nothing. */
    @Override
    void close();
}
