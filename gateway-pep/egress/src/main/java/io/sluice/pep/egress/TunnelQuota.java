package io.sluice.pep.egress;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.sluice.api.name.ActorIdentity;

/** Counts tunnels, so that no Actor can take the descriptors that the others need. Safe for any thread. */
final class TunnelQuota {
    private final ConnectionLimits limits;
    private final Multiset<ActorIdentity> taken = HashMultiset.create();

    TunnelQuota(ConnectionLimits limits) {
        this.limits = limits;
    }

    synchronized void take(ActorIdentity actor) throws DeniedException {
        if (taken.count(actor) >= limits.tunnelsPerActor()) {
            throw new DeniedException(
                    Denial.ACTOR_LIMIT, "the Actor is at its limit of " + limits.tunnelsPerActor() + " tunnels");
        }
        if (taken.size() >= limits.tunnels()) {
            throw new DeniedException(
                    Denial.GATEWAY_LIMIT, "the gateway is at its limit of " + limits.tunnels() + " tunnels");
        }
        taken.add(actor);
    }

    synchronized void giveBack(ActorIdentity actor) {
        taken.remove(actor);
    }
}
