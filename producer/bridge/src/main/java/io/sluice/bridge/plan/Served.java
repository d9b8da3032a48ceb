package io.sluice.bridge.plan;

import com.google.common.base.Enums;
import com.google.protobuf.Timestamp;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Worker;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.LifecycleDescription;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the resolver holds for a name: its latest-created Actor, which may be deleted.
 *
 * @param uid null if it holds none
 * @param documents the latest of each name, deleted ones included
 * @param owned whether this is known to be the Actor that the database had, rather than another source's namesake
 * @param spoiled whether it grants nothing until each part is stated again
 * @param doubtTime a mutation must be made after this to grant anything
 */
public record Served(
        @Nullable Uid uid,
        Instant createdAt,
        Lifecycle lifecycle,
        List<DocumentChange> documents,
        List<String> deadUids,
        boolean owned,
        boolean spoiled,
        Instant doubtTime) {
    private static final Lifecycle UNSTATED = new Lifecycle(0, ActorState.SUSPENDED, null);

    public static Served of(ActorDescription actor, String source) {
        List<DocumentChange> documents = new ArrayList<>(actor.getDocumentsCount());
        for (DocumentDescription document : actor.getDocumentsList()) {
            documents.add(stated(document));
        }
        return new Served(
                actor.getUid().isEmpty() ? null : new Uid(actor.getUid()),
                instant(actor.getCreateTime()),
                lifecycle(actor.getLifecycle()),
                documents,
                actor.getDeadUidsList(),
                actor.getSource().equals(source),
                actor.hasRejection(),
                instant(actor.getDoubtTime()));
    }

    /** The change that left a document as the resolver describes it. */
    public static DocumentChange stated(DocumentDescription document) {
        return new DocumentChange(
                document.getName(),
                new Uid(document.getUid()),
                instant(document.getCreateTime()),
                document.getVersion(),
                document.getDeleted(),
                document.getRulesList());
    }

    public boolean isLive() {
        return uid != null && lifecycle.state() != ActorState.DELETED;
    }

    /** This Actor, once the database has shown that it has the same UID. */
    public Served asOwned() {
        return new Served(uid, createdAt, lifecycle, documents, deadUids, true, spoiled, doubtTime);
    }

    boolean hasBuried(Uid other) {
        return other.equals(uid) ? !isLive() : deadUids.contains(other.value());
    }

    /** The document that stands for Substrate's policy, or the marker of its deletion. */
    @Nullable
    DocumentChange policy() {
        for (DocumentChange document : documents) {
            if (document.name().equals(DocumentChange.DEFAULT_NAME)) {
                return document;
            }
        }
        return null;
    }

    /** A namesake that displaces this Actor, and of which nothing has been stated yet. */
    Served successor(Uid next, Instant nextCreatedAt) {
        List<String> dead = new ArrayList<>(deadUids);
        if (uid != null) {
            dead.add(uid.value());
        }
        return new Served(next, nextCreatedAt, UNSTATED, List.of(), dead, true, false, doubtTime);
    }

    /** This Actor once the resolver has merged a mutation in which every part wins, and which leaves none spoiled. */
    Served after(@Nullable Lifecycle stated, List<DocumentChange> changes) {
        List<DocumentChange> merged = new ArrayList<>(documents);
        for (DocumentChange change : changes) {
            merged.removeIf(document -> document.name().equals(change.name()));
            merged.add(change);
        }
        Lifecycle next = stated == null ? lifecycle : stated;
        if (next.state() == ActorState.DELETED) {
            merged.clear();
        }
        return new Served(uid, createdAt, next, merged, deadUids, true, false, doubtTime);
    }

    private static Lifecycle lifecycle(LifecycleDescription described) {
        // A rejected lifecycle has no state, and runs nothing.
        ActorState state =
                Enums.getIfPresent(ActorState.class, described.getState()).or(ActorState.SUSPENDED);
        Worker worker = described.getWorkerAddress().isEmpty()
                ? null
                : new Worker(described.getWorkerAddress(), described.getWorkerSpiffeId());
        return new Lifecycle(described.getVersion(), state, worker);
    }

    private static Instant instant(Timestamp time) {
        return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
    }
}
