package io.sluice.resolver.directory;

import io.sluice.proto.directory.ActorDescription;

/** The responses of one ListActors call, and how far they have come. Confined to the call's worker. */
final class Listing {
    private final PacedResponses<ActorDescription> responses;
    private String last = "";

    Listing(PacedResponses<ActorDescription> responses) {
        this.responses = responses;
    }

    void startPartition(String after) {
        last = after;
    }

    /** The last name sent from the current partition, from which another instance can go on. */
    String last() {
        return last;
    }

    void send(ActorDescription actor) throws InterruptedException {
        responses.send(actor);
        last = actor.getAtespace() + "/" + actor.getName();
    }
}
