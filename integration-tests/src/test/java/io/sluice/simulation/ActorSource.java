package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The control plane's own record of one name, which makes up the changes to it and to its namesakes. */
final class ActorSource {
    static final String INVALID_HOST = "NOT A HOST";

    private static final List<String> DOCUMENTS = List.of("base", "default", "extra");
    private static final List<Worker> WORKERS = List.of(new Worker("10.0.0.1", ""), new Worker("10.0.0.2", ""));
    private static final List<ActorState> STATES = List.of(
            ActorState.RUNNING, ActorState.RUNNING, ActorState.RUNNING, ActorState.RESUMING, ActorState.SUSPENDED);

    final ActorName name;
    final int partition;

    /** Every Actor that has had the name, oldest first. Each still has its certificate. */
    final List<ActorIdentity> namesakes = new ArrayList<>();

    private final Dice dice;
    private final Clock clock;
    private final Map<String, DocumentChange> documents = new TreeMap<>();
    private Instant createdAt;
    private Lifecycle lifecycle;
    private int serial;

    ActorSource(ActorName name, Dice dice, Clock clock) {
        this.name = name;
        this.partition = MutationLog.partitionOf(name);
        this.dice = dice;
        this.clock = clock;
    }

    ActorIdentity latest() {
        return namesakes.get(namesakes.size() - 1);
    }

    LogRecord next() {
        if (lifecycle == null || lifecycle.state() == ActorState.DELETED) {
            return create();
        }
        return switch (dice.below(20)) {
            case 0 -> create();
            case 1 -> mutation(move(ActorState.DELETED, null), List.of());
            case 2, 3, 4, 5 -> mutation(move(), List.of());
            case 6, 7, 8 -> mutation(null, List.of(put(dice.pick(DOCUMENTS), newHost())));
            case 9, 10, 11 -> mutation(dice.oneIn(2) ? move() : null, putSeveral());
            case 12, 13 -> mutation(null, deleteOne());
            case 14 -> mutation(null, contradictOne());
            case 15 -> bad();
            default -> mutation(lifecycle, List.copyOf(documents.values()));
        };
    }

    private LogRecord create() {
        namesakes.add(new ActorIdentity(name, newUid()));
        createdAt = newCreationTime();
        documents.clear();
        lifecycle = new Lifecycle(1, ActorState.RESUMING, null);
        return mutation(lifecycle, putSeveral());
    }

    private LogRecord bad() {
        return switch (dice.below(3)) {
            case 0 -> new LogRecord.Garbage(name);
            case 1 -> mutation(null, List.of(put(dice.pick(DOCUMENTS), INVALID_HOST)));
            default -> mutation(move(ActorState.RUNNING, new Worker(INVALID_HOST, "")), List.of());
        };
    }

    private Lifecycle move() {
        return move(dice.pick(STATES), dice.oneIn(4) ? null : dice.pick(WORKERS));
    }

    private Lifecycle move(ActorState state, Worker worker) {
        lifecycle = new Lifecycle(lifecycle.version() + 1, state, worker);
        return lifecycle;
    }

    private List<DocumentChange> putSeveral() {
        return DOCUMENTS.subList(dice.below(2), dice.between(2, 3)).stream()
                .map(document -> put(document, newHost()))
                .toList();
    }

    private DocumentChange put(String document, String host) {
        DocumentChange old = documents.get(document);
        return keep(
                old == null
                        ? DocumentChange.put(document, newUid(), newCreationTime(), 1, allowing(host))
                        : DocumentChange.put(document, old.uid(), old.createdAt(), old.version() + 1, allowing(host)));
    }

    /** Deletes a document, and sometimes makes a namesake of it in the same mutation. */
    private List<DocumentChange> deleteOne() {
        DocumentChange old = documents.remove(dice.pick(DOCUMENTS));
        if (old == null) {
            return putSeveral();
        }
        DocumentChange deletion = DocumentChange.delete(old.name(), old.uid(), old.createdAt(), old.version() + 1);
        return dice.oneIn(3) ? List.of(deletion, put(old.name(), newHost())) : List.of(deletion);
    }

    /** Gives a document other rules at the version that it already has. */
    private List<DocumentChange> contradictOne() {
        DocumentChange old = documents.get(dice.pick(DOCUMENTS));
        return old == null
                ? putSeveral()
                : List.of(keep(DocumentChange.put(
                        old.name(), old.uid(), old.createdAt(), old.version(), allowing(newHost()))));
    }

    private DocumentChange keep(DocumentChange document) {
        documents.put(document.name(), document);
        return document;
    }

    private LogRecord mutation(Lifecycle change, List<DocumentChange> changes) {
        Provenance provenance = new Provenance("simulation", "", Instant.ofEpochMilli(clock.now()));
        return new LogRecord.Decoded(new Mutation(latest(), createdAt, change, changes, provenance));
    }

    /** No two versions of any document allow the same host, so a policy shows what it was made from. */
    private String newHost() {
        return "h" + ++serial + "." + name.name() + ".test";
    }

    /** The random start keeps the order of UIDs apart from the order of creation. */
    private Uid newUid() {
        return new Uid(dice.below(10) + "u" + ++serial);
    }

    private Instant newCreationTime() {
        return Instant.ofEpochMilli(Clock.START_MILLIS + ++serial);
    }

    private static List<EgressRule> allowing(String host) {
        return List.of(EgressRule.newBuilder()
                .setHttp(HttpRule.newBuilder().addHostnames(host))
                .build());
    }
}
