package io.sluice.simulation;

import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Worker;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The merge rules for one UID, stated a second time and with none of the resolver's code. */
final class ActorModel {
    /** A lifecycle or a document, and when the mutation that stated it was made. */
    private record Part<T>(T value, long madeMillis) {}

    final Uid uid;
    final Instant createdAt;

    private final Map<String, Part<DocumentChange>> documents = new TreeMap<>();
    private Part<Lifecycle> lifecycle = new Part<>(new Lifecycle(0, ActorState.SUSPENDED, null), 0);
    private boolean deleted;
    private long run;
    private Worker runsOn;

    ActorModel(Uid uid, Instant createdAt) {
        this.uid = uid;
        this.createdAt = createdAt;
    }

    static String hostOf(DocumentChange document) {
        return document.rules().get(0).getHttp().getHostnames(0);
    }

    /** An unreadable record, logged at {@code garbageMillis}, may have revoked anything that was made by then. */
    void learn(Mutation mutation, long garbageMillis) {
        long madeMillis = mutation.provenance().time().toEpochMilli();
        boolean trusted = madeMillis > garbageMillis;
        if (mutation.lifecycle() != null) {
            learn(mutation.lifecycle(), madeMillis, trusted);
        }
        mutation.documents().forEach(document -> learn(document, madeMillis, trusted));
    }

    /** What is in force, or null if the Actor may do nothing. */
    Grant grant(long garbageMillis) {
        if (deleted || run == 0 || lifecycle.madeMillis() <= garbageMillis) {
            return null;
        }
        List<Grant.Document> inForce = new ArrayList<>();
        for (Part<DocumentChange> part : documents.values()) {
            DocumentChange document = part.value();
            if (document.deleted()) {
                continue;
            }
            if (part.madeMillis() <= garbageMillis || hostOf(document).equals(ActorSource.INVALID_HOST)) {
                return null;
            }
            inForce.add(new Grant.Document(document.uid(), document.version(), hostOf(document)));
        }
        return inForce.isEmpty() ? null : new Grant(uid, run, inForce);
    }

    private void learn(Lifecycle stated, long madeMillis, boolean trusted) {
        deleted |= stated.state() == ActorState.DELETED;
        if (!wins(stated.version(), lifecycle.value().version(), trusted)) {
            return;
        }
        lifecycle = new Part<>(stated, madeMillis);
        Worker worker = stated.worker();
        boolean running = stated.state() == ActorState.RUNNING || stated.state() == ActorState.RESUMING;
        if (!running || (worker != null && worker.address().equals(ActorSource.INVALID_HOST))) {
            run = 0;
        } else if (run == 0 || (worker != null && runsOn != null && !worker.equals(runsOn))) {
            run = stated.version();
            runsOn = worker;
        } else if (worker != null) {
            runsOn = worker;
        }
    }

    private void learn(DocumentChange stated, long madeMillis, boolean trusted) {
        Part<DocumentChange> known = documents.get(stated.name());
        if (known == null || replaces(stated, known.value(), trusted)) {
            documents.put(stated.name(), new Part<>(stated, madeMillis));
        }
    }

    private static boolean replaces(DocumentChange stated, DocumentChange old, boolean trusted) {
        if (!stated.uid().equals(old.uid())) {
            return stated.createdAt().isAfter(old.createdAt());
        }
        return !old.deleted() && (stated.deleted() || wins(stated.version(), old.version(), trusted));
    }

    private static boolean wins(long version, long knownVersion, boolean trusted) {
        return version > knownVersion || (version == knownVersion && trusted);
    }
}
