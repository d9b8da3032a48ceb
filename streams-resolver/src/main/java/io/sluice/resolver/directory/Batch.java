package io.sluice.resolver.directory;

import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorsResponse;
import java.util.List;

/**
 * The responses of one DescribeActors call, and how far they have come. Descriptions travel many to a message, which
 * spreads gRPC's cost for each. Confined to the call's worker.
 */
final class Batch {
    // The description that fills a message may add 512 KiB, so it stays under 1 MiB.
    private static final int FULL_BYTES = 64 * 1024;

    private final PacedResponses<DescribeActorsResponse> responses;
    private final DescribeActorsResponse.Builder unsent = DescribeActorsResponse.newBuilder();
    private int unsentBytes;
    private List<ActorName> names = List.of();
    private int answered;

    Batch(PacedResponses<DescribeActorsResponse> responses) {
        this.responses = responses;
    }

    void startPartition(List<ActorName> itsNames) {
        names = itsNames;
        answered = 0;
    }

    /** The current partition's names that have no answer yet, with which another instance can go on. */
    List<ActorName> unanswered() {
        return names.subList(answered, names.size());
    }

    /** Answers the first name that is unanswered. */
    void answer(ActorDescription actor) throws InterruptedException {
        answered++;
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
