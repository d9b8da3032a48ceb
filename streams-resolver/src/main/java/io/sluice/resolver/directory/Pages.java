package io.sluice.resolver.directory;

import com.google.common.collect.Iterators;
import io.grpc.stub.StreamObserver;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorsResponse;
import java.util.Iterator;

/**
 * Sends descriptions many to a message, because a message costs far more than a description does. Made on gRPC's thread,
 * and then confined to the call's worker.
 */
final class Pages {
    // The description that fills a message may add 512 KiB, so it stays under 1 MiB.
    private static final int FULL_BYTES = 64 * 1024;

    private final PacedResponses<DescribeActorsResponse> responses;
    private final DescribeActorsResponse.Builder unsent = DescribeActorsResponse.newBuilder();
    private int unsentBytes;

    Pages(StreamObserver<DescribeActorsResponse> responses) {
        this.responses = new PacedResponses<>(responses);
    }

    /** The descriptions in another instance's pages. */
    static Iterator<ActorDescription> unpack(Iterator<DescribeActorsResponse> pages) {
        return Iterators.concat(
                Iterators.transform(pages, page -> page.getActorsList().iterator()));
    }

    void send(ActorDescription actor) throws InterruptedException {
        unsent.addActors(actor);
        unsentBytes += actor.getSerializedSize();
        if (unsentBytes >= FULL_BYTES) {
            flush();
        }
    }

    void flush() throws InterruptedException {
        if (unsent.getActorsCount() > 0) {
            responses.send(unsent.build());
            unsent.clear();
            unsentBytes = 0;
        }
    }
}
