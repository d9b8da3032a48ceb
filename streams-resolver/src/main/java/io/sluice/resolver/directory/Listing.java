package io.sluice.resolver.directory;

import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ActorDirectoryGrpc.ActorDirectoryBlockingStub;
import io.sluice.proto.directory.ListActorsRequest;
import java.util.Iterator;
import java.util.function.BiFunction;

/** The responses of one call that lists Actors, and how far they have come. Confined to the call's worker. */
final class Listing {
    @FunctionalInterface
    interface Sink {
        void send(ActorDescription actor) throws InterruptedException;
    }

    private final Sink responses;
    // The call that the client made, since during an upgrade a peer may know no other.
    private final BiFunction<ActorDirectoryBlockingStub, ListActorsRequest, Iterator<ActorDescription>> call;
    private String last = "";

    Listing(
            Sink responses,
            BiFunction<ActorDirectoryBlockingStub, ListActorsRequest, Iterator<ActorDescription>> call) {
        this.responses = responses;
        this.call = call;
    }

    Iterator<ActorDescription> ask(ActorDirectoryBlockingStub peer, ListActorsRequest request) {
        return call.apply(peer, request);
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
