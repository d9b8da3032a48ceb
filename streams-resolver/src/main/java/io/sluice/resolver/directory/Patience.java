package io.sluice.resolver.directory;

import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Bounds one wait within a call: it ends with the call, and after {@link #LIMIT} for a call with no deadline. */
final class Patience {
    /** How long to block before asking again whether to go on. */
    static final Duration SLICE = Duration.ofMillis(50);

    private static final Duration LIMIT = Duration.ofSeconds(30);

    private final Deadline deadline = Deadline.after(LIMIT.toMillis(), TimeUnit.MILLISECONDS);

    /** Throws the call's status unless it is still worth waiting for {@code what}. */
    void check(String what) {
        if (Context.current().isCancelled()) {
            throw Status.CANCELLED.asRuntimeException();
        }
        if (deadline.isExpired()) {
            throw Status.UNAVAILABLE
                    .withDescription("gave up after " + LIMIT.toSeconds() + " s of waiting for " + what)
                    .asRuntimeException();
        }
    }
}
