package io.sluice.resolver.merge;

import io.sluice.api.InvalidInputException;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Mutations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A mutation whose UIDs and versions can be trusted, and the verdict on the content of each of its parts. A rejected part
 * is merged like any other, by its version, but with no content. So bad input obeys the same order as good input: it
 * displaces an older grant, and neither a stale valid record nor a stale bad one can undo a newer record.
 *
 * @param fault why some parts are rejected; null if none is
 */
record Claim(
        Mutation mutation,
        Arrival arrival,
        @Nullable String fault,
        boolean lifecycleRejected,
        Set<DocumentChange> rejectedDocuments) {

    /** Judges a mutation, and throws {@link InvalidInputException} if the fault cannot be pinned on particular parts. */
    static Claim judge(Mutation mutation, Arrival arrival) {
        Claim claim = validate(mutation, arrival);
        Instant made = mutation.provenance().time();
        if (made.isBefore(Instant.ofEpochMilli(arrival.logMillis()).minus(Markers.LIFETIME))) {
            String fault = "time: the mutation was made at %s, more than %d days before it reached the log"
                    .formatted(made, Markers.LIFETIME.toDays());
            return new Claim(mutation, arrival, fault, true, Set.copyOf(mutation.documents()));
        }
        return claim;
    }

    /** This claim with all its documents rejected too. */
    Claim withoutRules(String reason) {
        return new Claim(mutation, arrival, reason, lifecycleRejected, Set.copyOf(mutation.documents()));
    }

    long madeMicros() {
        return micros(mutation.provenance().time());
    }

    static long micros(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000;
    }

    private static Claim validate(Mutation mutation, Arrival arrival) {
        try {
            Mutations.validate(mutation);
            return new Claim(mutation, arrival, null, false, Set.of());
        } catch (InvalidInputException fault) {
            return blameParts(mutation, arrival, fault);
        }
    }

    /** Blanks the content of each bad part. If what is left is valid, those parts were all that was wrong. */
    private static Claim blameParts(Mutation mutation, Arrival arrival, InvalidInputException fault) {
        Lifecycle stated = mutation.lifecycle();
        Lifecycle lifecycle = stated;
        boolean lifecycleRejected = false;
        if (stated != null && fails(() -> Mutations.validateLifecycle(stated))) {
            lifecycleRejected = true;
            lifecycle = new Lifecycle(stated.version(), ActorState.SUSPENDED, null);
        }
        Set<DocumentChange> rejected = new HashSet<>();
        List<DocumentChange> documents = new ArrayList<>();
        for (DocumentChange change : mutation.documents()) {
            if (fails(() -> Mutations.validateDocument(change))) {
                rejected.add(change);
                documents.add(DocumentChange.delete(change.name(), change.uid(), change.createdAt(), change.version()));
            } else {
                documents.add(change);
            }
        }
        Mutations.validate(
                new Mutation(mutation.actor(), mutation.createdAt(), lifecycle, documents, mutation.provenance()));
        return new Claim(mutation, arrival, fault.getMessage(), lifecycleRejected, rejected);
    }

    private static boolean fails(Runnable validation) {
        try {
            validation.run();
            return false;
        } catch (InvalidInputException e) {
            return true;
        }
    }
}
