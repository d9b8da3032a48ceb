package io.sluice.resolver.merge;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.sluice.proto.state.Doubt;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredRejection;

/**
 * What an unreadable record leaves behind. It may have revoked anything that was made before it reached the log, at any
 * version and for any Actor of its name. So an earlier-made record is still merged by its version, but what it states
 * stays spoiled.
 */
final class Doubts {
    private Doubts() {}

    static Doubt raise(StoredActor actor, StoredRejection cause, Arrival arrival) {
        // A producer whose clock runs ahead must not make a duplicate of its last record pass for a newer one.
        long since = Math.max(MILLISECONDS.toMicros(arrival.logMillis()), actor.getMadeMicros());
        return Doubt.newBuilder()
                .setPosition(arrival.position())
                .setSinceMicros(Math.max(since, actor.getDoubt().getSinceMicros()))
                .setCause(cause)
                .build();
    }

    /** Whether the unreadable record may have overtaken this claim. */
    static boolean covers(StoredActor actor, Claim claim) {
        return covers(actor, claim.madeMicros());
    }

    /** Whether the unreadable record may have been about the successor that this claim introduces. */
    static boolean passesToSuccessor(StoredActor actor, Claim claim) {
        return covers(actor, claim)
                || covers(actor, Claim.micros(claim.mutation().createdAt()));
    }

    /** The position at which the claim's parts count as stated. */
    static long statedAt(StoredActor actor, Claim claim) {
        return covers(actor, claim) ? 0 : claim.arrival().position();
    }

    private static boolean covers(StoredActor actor, long micros) {
        return actor.hasDoubt()
                && MICROSECONDS.toMillis(micros) <= actor.getDoubt().getCause().getLogMillis();
    }
}
