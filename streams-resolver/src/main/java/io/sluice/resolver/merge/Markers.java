package io.sluice.resolver.merge;

import io.sluice.proto.state.DeadUid;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import java.time.Duration;
import java.util.List;

/**
 * How long the dead are remembered. A marker outlives every record that could undo it: such a record was made before
 * the death reached the log, and is rejected if it takes longer than {@link #LIFETIME} to get there itself.
 */
public final class Markers {
    public static final Duration LIFETIME = Duration.ofDays(7);

    private Markers() {}

    /** The state as it stands at a log time. Every step starts here, so it does not matter when a store is swept. */
    public static StoredActor expire(StoredActor actor, long logMillis) {
        if (isDue(actor.getExpiresMillis(), logMillis)) {
            return actor.hasBlock() ? onlyBlock(actor) : StoredActor.getDefaultInstance();
        }
        if (!holdsDueMarker(actor, logMillis)) {
            return actor;
        }
        List<StoredDocument> documents = actor.getDocumentsList().stream()
                .filter(document -> !isDue(document.getExpiresMillis(), logMillis))
                .toList();
        List<DeadUid> dead = actor.getDeadList().stream()
                .filter(uid -> !isDue(uid.getExpiresMillis(), logMillis))
                .toList();
        return actor.toBuilder()
                .clearDocuments()
                .addAllDocuments(documents)
                .clearDead()
                .addAllDead(dead)
                .build();
    }

    /** What is left of a blocked name once its Actor is gone. */
    public static StoredActor onlyBlock(StoredActor actor) {
        return StoredActor.newBuilder()
                .setBlock(actor.getBlock())
                .setPosition(actor.getPosition())
                .build();
    }

    static long expiryOf(Arrival death) {
        return death.logMillis() + LIFETIME.toMillis();
    }

    private static boolean holdsDueMarker(StoredActor actor, long logMillis) {
        for (StoredDocument document : actor.getDocumentsList()) {
            if (isDue(document.getExpiresMillis(), logMillis)) {
                return true;
            }
        }
        return actor.getDeadCount() > 0 && isDue(actor.getDead(0).getExpiresMillis(), logMillis);
    }

    private static boolean isDue(long expiresMillis, long logMillis) {
        return expiresMillis != 0 && logMillis > expiresMillis;
    }
}
