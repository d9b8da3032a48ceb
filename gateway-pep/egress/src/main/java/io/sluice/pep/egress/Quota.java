package io.sluice.pep.egress;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.sluice.api.name.ActorIdentity;

/** Counts one kind of thing, so that no Actor can take the descriptors or memory that others need. Safe for any thread. */
final class Quota {
    private final ConnectionLimits limits;
    private final String things;
    private final Multiset<ActorIdentity> taken = HashMultiset.create();

    Quota(ConnectionLimits limits, String things) {
        this.limits = limits;
        this.things = things;
    }

    synchronized void take(ActorIdentity actor) throws DeniedException {
        if (taken.count(actor) >= limits.tunnelsPerActor()) {
            throw new DeniedException(
                    Denial.ACTOR_LIMIT, "the Actor is at its limit of " + limits.tunnelsPerActor() + " " + things);
        }
        if (taken.size() >= limits.tunnels()) {
            throw new DeniedException(
                    Denial.GATEWAY_LIMIT, "the gateway is at its limit of " + limits.tunnels() + " " + things);
        }
        taken.add(actor);
    }

    synchronized boolean isInUse() {
        return !taken.isEmpty();
    }

    synchronized void giveBack(ActorIdentity actor) {
        taken.remove(actor);
    }
}
