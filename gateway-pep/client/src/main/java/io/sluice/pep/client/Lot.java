package io.sluice.pep.client;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.sluice.api.name.ActorIdentity;

/** Counts waiting requests, and admits only so many in all and for one Actor. Safe for any thread. */
final class Lot {
    private final int capacity;
    private final int perActor;
    private final Multiset<ActorIdentity> waiting = HashMultiset.create();

    Lot(int capacity, int perActor) {
        this.capacity = capacity;
        this.perActor = perActor;
    }

    synchronized boolean tryEnter(ActorIdentity actor) {
        return waiting.size() < capacity && waiting.count(actor) < perActor && waiting.add(actor);
    }

    synchronized void leave(ActorIdentity actor) {
        waiting.remove(actor);
    }

    synchronized int size() {
        return waiting.size();
    }
}
