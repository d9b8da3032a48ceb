package io.sluice.resolver.merge;

import io.sluice.events.ActorState;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import java.util.List;

/**
 * Questions about an Actor's parts, which are its lifecycle and each of its documents. A part is <em>spoiled</em> if its
 * latest version was rejected, or was made before an unreadable record arrived.
 */
public final class Parts {
    private Parts() {}

    public static boolean isDeleted(StoredActor actor) {
        return actor.getLifecycle().getState().equals(ActorState.DELETED.name());
    }

    /** Whether there is nothing to say about the name, which may still have an entry after a block was lifted. */
    public static boolean isUnknown(StoredActor actor) {
        return actor.getUid().isEmpty() && !actor.hasDoubt() && !actor.hasBlock();
    }

    public static boolean isDeleted(StoredDocument document) {
        return document.getExpiresMillis() != 0;
    }

    public static boolean isLifecycleSpoiled(StoredActor actor) {
        boolean rejected =
                actor.hasLifecycle() && actor.getLifecycle().getState().isEmpty();
        return rejected
                || (!isDeleted(actor) && isInDoubt(actor, actor.getLifecycle().getStatedAt()));
    }

    public static List<String> spoiledDocuments(StoredActor actor) {
        return actor.getDocumentsList().stream()
                .filter(document ->
                        !isDeleted(document) && (document.getRejected() || isInDoubt(actor, document.getStatedAt())))
                .map(StoredDocument::getName)
                .toList();
    }

    static boolean isAnySpoiled(StoredActor actor) {
        return isLifecycleSpoiled(actor) || !spoiledDocuments(actor).isEmpty();
    }

    static boolean isInDoubt(StoredActor actor, long statedAt) {
        return statedAt < actor.getDoubt().getPosition();
    }
}
