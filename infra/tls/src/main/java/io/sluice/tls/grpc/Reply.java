package io.sluice.tls.grpc;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Takes a call's first response. */
public final class Reply<R> implements StreamObserver<R> {
    private final CompletableFuture<R> first = new CompletableFuture<>();

    /** Why a call failed, in a few words, some of which may be the server's. */
    public static String explain(Throwable failure) {
        Status status = Status.fromThrowable(failure);
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return "no answer in time";
        }
        return detail(status)
                .flatMap(words -> words.lines().findFirst())
                .orElse(status.getCode().name());
    }

    /** A status's code, and then all of its words, which may take several lines. */
    public static String describe(Status status) {
        return status.getCode() + detail(status).map(words -> ": " + words).orElse("");
    }

    /** The root cause, because what wraps a failed handshake says nothing of why it failed. */
    private static Optional<String> detail(Status status) {
        Throwable cause = status.getCause();
        return Optional.ofNullable(
                cause == null
                        ? status.getDescription()
                        : Throwables.getRootCause(cause).getMessage());
    }

    public CompletableFuture<R> first() {
        return first;
    }

    @Override
    public void onNext(R response) {
        first.complete(response);
    }

    @Override
    public void onError(Throwable failure) {
        first.completeExceptionally(failure);
    }

    @Override
    public void onCompleted() {
        if (!first.isDone()) {
            onError(Status.UNAVAILABLE
                    .withDescription("the call ended with no answer")
                    .asException());
        }
    }
}
