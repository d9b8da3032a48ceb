package io.sluice.resolver.directory;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The responses of one streaming call, sent no faster than the client reads them. Made on gRPC's thread, and then
 * confined to the call's worker.
 */
final class PacedResponses<T> {
    private final ServerCallStreamObserver<T> responses;
    private final Semaphore becameReady = new Semaphore(0);

    PacedResponses(StreamObserver<T> responses) {
        this.responses = (ServerCallStreamObserver<T>) responses;
        this.responses.setOnReadyHandler(becameReady::release);
    }

    void send(T response) throws InterruptedException {
        if (!responses.isReady()) {
            Patience patience = new Patience();
            becameReady.drainPermits();
            while (!responses.isReady() && !becameReady.tryAcquire(Patience.SLICE.toMillis(), TimeUnit.MILLISECONDS)) {
                patience.check("the client to read");
            }
        }
        responses.onNext(response);
    }
}
