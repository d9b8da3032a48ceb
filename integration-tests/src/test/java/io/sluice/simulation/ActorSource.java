package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The control plane's own record of one name, which makes up the changes to it and to its namesakes. */
final class ActorSource {
    private static final List<Worker> WORKERS = List.of(new Worker("10.0.0.1", ""), new Worker("10.0.0.2", ""));
    private static final List<ActorState> STATES = List.of(
            ActorState.RUNNING, ActorState.RUNNING, ActorState.RUNNING, ActorState.RESUMING, ActorState.SUSPENDED);

    final ActorName name;
    final int partition;

    /** Every Actor that has had the name, oldest first. Each still has its certificate. */
    final List<ActorIdentity> namesakes = new ArrayList<>();

    private final Dice dice;
    private final Clock clock;
    private final DocumentSource documents;
    private Instant createdAt;
    private Lifecycle lifecycle;

    ActorSource(ActorName name, Dice dice, Clock clock) {
        this.name = name;
        this.partition = MutationLog.partitionOf(name);
        this.dice = dice;
        this.clock = clock;
        documents = new DocumentSource(name.name(), dice);
    }

    ActorIdentity latest() {
        return namesakes.getLast();
    }

    LogRecord next() {
        if (lifecycle == null || lifecycle.state() == ActorState.DELETED) {
            return create();
        }
        return switch (dice.below(20)) {
            case 0 -> create();
            case 1 -> mutation(move(ActorState.DELETED, null), List.of());
            case 2, 3, 4, 5 -> mutation(move(), List.of());
            case 6, 7, 8 -> mutation(null, documents.putOne());
            case 9, 10, 11 -> mutation(dice.oneIn(2) ? move() : null, documents.putSeveral());
            case 12, 13 -> mutation(null, documents.deleteOne());
            case 14 -> mutation(null, documents.contradictOne());
            case 15 -> bad();
            default -> mutation(lifecycle, documents.all());
        };
    }

    private LogRecord create() {
        namesakes.add(new ActorIdentity(name, documents.newUid()));
        createdAt = documents.newCreationTime();
        documents.clear();
        lifecycle = new Lifecycle(1, ActorState.RESUMING, null);
        return mutation(lifecycle, documents.putSeveral());
    }

    private LogRecord bad() {
        return switch (dice.below(3)) {
            case 0 -> new LogRecord.Garbage(name);
            case 1 -> mutation(null, documents.putInvalid());
            default -> mutation(move(ActorState.RUNNING, new Worker(DocumentSource.INVALID_HOST, "")), List.of());
        };
    }

    private Lifecycle move() {
        return move(dice.pick(STATES), dice.oneIn(4) ? null : dice.pick(WORKERS));
    }

    private Lifecycle move(ActorState state, Worker worker) {
        lifecycle = new Lifecycle(lifecycle.version() + 1, state, worker);
        return lifecycle;
    }

    private LogRecord mutation(Lifecycle change, List<DocumentChange> changes) {
        Provenance provenance = new Provenance("simulation", "", Instant.ofEpochMilli(clock.now()));
        return new LogRecord.Decoded(new Mutation(latest(), createdAt, change, changes, provenance));
    }
}
