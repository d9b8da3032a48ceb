package io.sluice.pep.client;

import io.sluice.api.name.ActorIdentity;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Says what an Actor may reach, and says so again when that stops being true. Safe for any thread. */
public interface PolicySource {
    /**
     * Asks for a lease on the current generation of {@code actor}'s policy.
     *
     * <p>The future never fails, and is already complete when the policy is cached. Otherwise it completes on the
     * source's own thread, so what is chained to it must not block. The caller must close the lease that it receives.
     *
     * @param onRevoked runs at most once, when the lease ends other than by being closed. It may run on any thread and
     *     before the future's continuation does, and must not block.
     */
    CompletableFuture<Admission> acquire(ActorIdentity actor, Consumer<Revocation> onRevoked);
}
