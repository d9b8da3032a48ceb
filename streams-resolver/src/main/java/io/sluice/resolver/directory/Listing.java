package io.sluice.resolver.directory;

import io.grpc.stub.ServerCallStreamObserver;
import io.sluice.proto.directory.ActorDescription;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The responses of one ListActors call, sent no faster than the client reads them. Made on gRPC's thread, and then
 * confined to the call's worker.
 */
final class Listing {
    private final ServerCallStreamObserver<ActorDescription> responses;
    private final Semaphore becameReady = new Semaphore(0);
    private String last = "";

    Listing(ServerCallStreamObserver<ActorDescription> responses) {
        this.responses = responses;
        responses.setOnReadyHandler(becameReady::release);
    }

    void startPartition(String after) {
        last = after;
    }

    /** The last name sent from the current partition, from which another instance can go on. */
    String last() {
        return last;
    }

    void send(ActorDescription actor) throws InterruptedException {
        if (!responses.isReady()) {
            Patience patience = new Patience();
            becameReady.drainPermits();
            while (!responses.isReady() && !becameReady.tryAcquire(Patience.SLICE.toMillis(), TimeUnit.MILLISECONDS)) {
                patience.check("the client to read");
            }
        }
        responses.onNext(actor);
        last = actor.getAtespace() + "/" + actor.getName();
    }
}
