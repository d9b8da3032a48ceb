package io.sluice.pep.egress;

import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Lot;

/** Counts one kind of thing, so that no Actor can take the descriptors or memory that others need. Safe for any thread. */
final class Quota {
    private final ConnectionLimits limits;
    private final String things;
    private final Lot taken;

    Quota(ConnectionLimits limits, String things) {
        this.limits = limits;
        this.things = things;
        this.taken = new Lot(limits.tunnels(), limits.tunnelsPerActor());
    }

    void take(ActorIdentity actor) throws DeniedException {
        Lot.Outcome outcome = taken.tryEnter(actor);
        if (outcome == Lot.Outcome.ACTOR_AT_LIMIT) {
            throw new DeniedException(
                    Denial.ACTOR_LIMIT, "the Actor is at its limit of " + limits.tunnelsPerActor() + " " + things);
        }
        if (outcome == Lot.Outcome.FULL) {
            throw new DeniedException(
                    Denial.GATEWAY_LIMIT, "the gateway is at its limit of " + limits.tunnels() + " " + things);
        }
    }

    boolean isInUse() {
        return taken.size() > 0;
    }

    void giveBack(ActorIdentity actor) {
        taken.leave(actor);
    }
}
