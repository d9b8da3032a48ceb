package io.sluice.simulation;

import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Worker;
import java.time.Instant;
import java.util.List;

/** The merge rules for one UID, stated a second time and with none of the resolver's code. */
final class ActorModel {
    final Uid uid;
    final Instant createdAt;

    private final DocumentsModel documents = new DocumentsModel();
    private Part<Lifecycle> lifecycle = new Part<>(new Lifecycle(0, ActorState.SUSPENDED, null), 0);
    private boolean deleted;
    private long run;
    private Worker runsOn;

    ActorModel(Uid uid, Instant createdAt) {
        this.uid = uid;
        this.createdAt = createdAt;
    }

    /**
     * Returns whether the mutation told anything new. An unreadable record, logged at {@code garbageMillis}, may have
     * revoked anything that was made by then.
     */
    boolean learn(Mutation mutation, long garbageMillis) {
        long madeMillis = mutation.provenance().time().toEpochMilli();
        Part<Lifecycle> before = lifecycle;
        if (mutation.lifecycle() != null) {
            learn(mutation.lifecycle(), madeMillis, madeMillis > garbageMillis);
        }
        boolean documentsChanged = documents.learn(mutation.documents(), madeMillis, garbageMillis);
        return documentsChanged || deleted || lifecycle.addsTo(before, garbageMillis);
    }

    /** What is in force with the atespace's documents, or null if the Actor may do nothing. Null ones are spoiled. */
    Grant grant(long garbageMillis, List<Grant.Document> shared) {
        if (deleted || run == 0 || lifecycle.madeMillis() <= garbageMillis || shared == null) {
            return null;
        }
        List<Grant.Document> own = documents.inForce(garbageMillis);
        return own == null || (own.isEmpty() && shared.isEmpty()) ? null : new Grant(uid, run, own, shared);
    }

    private void learn(Lifecycle stated, long madeMillis, boolean trusted) {
        deleted |= stated.state() == ActorState.DELETED;
        if (!Part.wins(stated.version(), lifecycle.value().version(), trusted)) {
            return;
        }
        lifecycle = new Part<>(stated, madeMillis);
        Worker worker = stated.worker();
        boolean running = stated.state() == ActorState.RUNNING || stated.state() == ActorState.RESUMING;
        if (!running || (worker != null && worker.address().equals(DocumentSource.INVALID_HOST))) {
            run = 0;
        } else if (run == 0 || (worker != null && runsOn != null && !worker.equals(runsOn))) {
            run = stated.version();
            runsOn = worker;
        } else if (worker != null) {
            runsOn = worker;
        }
    }
}
