package io.sluice.pep.client;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.sluice.api.name.ActorIdentity;

/** Counts the places that Actors hold, and gives out only so many in all and to one Actor. Safe for any thread. */
public final class Lot {
    /** What came of asking for a place. If both limits have been reached, the Actor's own is the one named. */
    public enum Outcome {
        ENTERED,
        ACTOR_AT_LIMIT,
        FULL
    }

    private final int capacity;
    private final int perActor;
    private final Multiset<ActorIdentity> taken = HashMultiset.create();

    public Lot(int capacity, int perActor) {
        this.capacity = capacity;
        this.perActor = perActor;
    }

    public synchronized Outcome tryEnter(ActorIdentity actor) {
        if (taken.count(actor) >= perActor) {
            return Outcome.ACTOR_AT_LIMIT;
        }
        if (taken.size() >= capacity) {
            return Outcome.FULL;
        }
        taken.add(actor);
        return Outcome.ENTERED;
    }

    public synchronized void leave(ActorIdentity actor) {
        taken.remove(actor);
    }

    public synchronized int size() {
        return taken.size();
    }
}
