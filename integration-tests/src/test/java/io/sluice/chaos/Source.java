package io.sluice.chaos;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.chaos.Event.Entry;
import io.sluice.chaos.Event.SharedWrite;
import io.sluice.chaos.Event.Write;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The control plane behind all the producers. Safe for any thread.
 *
 * <ul>
 *   <li>A <em>busy</em> Actor keeps getting new versions, and its policy spells its version.
 *   <li>A <em>steady</em> Actor and its atespace get only duplicates, so no change can excuse a cut of its tunnels.
 *   <li>A <em>fleet</em> Actor has only its atespace's document, which keeps getting new versions and spells them. Most
 *       of the fleet sends no traffic: it makes a fan-out long enough for a fault to interrupt.
 *   <li>A <em>ledger</em> Actor gets each of its documents once, so no later mutation can hide a lost one. It has an
 *       atespace to itself, and every other document is the atespace's.
 * </ul>
 */
final class Source {
    private static final String STEADY = "steady";
    private static final String FLEET = "fleet";
    private static final String LEDGER = "ledger";
    private static final List<String> BUSY = names("busy", 4).toList();
    private static final List<String> WITH_OWN_POLICY =
            Stream.concat(BUSY.stream(), names(STEADY, 2)).toList();

    /** A fan-out goes by name, so it reaches one of these at its start and the other at its end. */
    private static final List<String> FLEET_ENDS = List.of(FLEET + "-0", FLEET + "-last");

    private static final int AUDITED_OF_FLEET = 8;

    /** The Actors that hold tunnels. */
    static final List<String> CONNECTING =
            Stream.concat(WITH_OWN_POLICY.stream(), FLEET_ENDS.stream()).toList();

    /** Mutations, and what to record once they are acknowledged at a given time. */
    record Change(Batch batch, LongFunction<Event> event) {}

    private final History history;
    private final int originPort;
    private final Random random;
    private final Instant createdAt = Instant.now();
    private final List<String> fleet;
    private final List<String> auditedFleet;
    private final Map<String, Integer> versions = new HashMap<>();
    private final List<Batch> past = new ArrayList<>();
    private int firstChanges;
    private int sharedDeletions;
    private int entries;

    Source(History history, int originPort, long seed) {
        this.history = history;
        this.originPort = originPort;
        this.random = new Random(seed);
        fleet = Stream.concat(FLEET_ENDS.stream(), names(FLEET, history.shape().fleet()))
                .distinct()
                .toList();
        auditedFleet = Stream.concat(
                        FLEET_ENDS.stream(),
                        random.ints(AUDITED_OF_FLEET, 0, fleet.size()).mapToObj(fleet::get))
                .distinct()
                .toList();
    }

    static ActorIdentity identity(String actor) {
        String kind = actor.substring(0, actor.indexOf('-'));
        return new ActorIdentity(new ActorName(kind.equals(LEDGER) ? actor : kind, actor), new Uid(actor));
    }

    /** What is there before the first version of anything: the fleet, and a document for the steady to share. */
    synchronized Batch background() {
        Batch steady = shared(STEADY, DocumentChange.put(STEADY, new Uid(STEADY), createdAt, 1, List.of()));
        past.add(steady);
        return steady.plus(new Batch(
                fleet.stream().map(actor -> mutation(actor, 1, true, List.of())).toList(), List.of()));
    }

    synchronized List<Change> firstVersions() {
        List<Change> changes = new ArrayList<>();
        WITH_OWN_POLICY.forEach(actor -> changes.add(nextVersion(actor, true)));
        changes.add(nextSharedVersion(true));
        firstChanges = past.size();
        return changes;
    }

    synchronized Change next() {
        boolean grants = random.nextInt(5) > 0;
        return switch (random.nextInt(5)) {
            case 0 -> nextSharedVersion(grants);
            case 1, 2 -> nextVersion(BUSY.get(random.nextInt(BUSY.size())), grants);
            default -> nextEntry();
        };
    }

    /** An earlier version again, as a producer that was slow or that retried would send it. */
    synchronized Batch duplicate() {
        return past.get(random.nextInt(random.nextInt(3) == 0 ? firstChanges : past.size()));
    }

    /** The Actors to read when the run is over. */
    synchronized List<String> audited() {
        return Stream.of(
                        WITH_OWN_POLICY.stream(),
                        auditedFleet.stream(),
                        names(LEDGER, (entries + Bits.COUNT - 1) / Bits.COUNT))
                .flatMap(actors -> actors)
                .toList();
    }

    private Change nextVersion(String actor, boolean grants) {
        int version = versions.merge(actor, 1, Integer::sum);
        DocumentChange document = document(DocumentChange.DEFAULT_NAME, version, version);
        Batch batch = Batch.of(mutation(actor, version, grants, List.of(document)));
        past.add(batch);
        long sent = history.now();
        return new Change(batch, acknowledged -> new Write(actor, version, grants, sent, acknowledged));
    }

    /** A deletion ends the document's UID, so the versions after it belong to a namesake. */
    private Change nextSharedVersion(boolean grants) {
        int version = versions.merge(FLEET, 1, Integer::sum);
        Uid uid = new Uid(FLEET + "-" + sharedDeletions);
        Instant created = createdAt.plusMillis(sharedDeletions);
        sharedDeletions += grants ? 0 : 1;
        Batch batch = shared(
                FLEET,
                grants
                        ? DocumentChange.put(FLEET, uid, created, version, Bits.toRules(version, originPort))
                        : DocumentChange.delete(FLEET, uid, created, version));
        past.add(batch);
        long sent = history.now();
        return new Change(batch, acknowledged -> new SharedWrite(auditedFleet, version, grants, sent, acknowledged));
    }

    private Change nextEntry() {
        String actor = LEDGER + "-" + entries / Bits.COUNT;
        int bit = entries++ % Bits.COUNT;
        DocumentChange document = document("entry-" + bit, 1, 1 << bit);
        return new Change(
                bit % 2 == 0 ? Batch.of(mutation(actor, 1, true, List.of(document))) : shared(actor, document),
                acknowledged -> new Entry(actor, bit, acknowledged));
    }

    private DocumentChange document(String name, int version, int number) {
        return DocumentChange.put(name, new Uid(name), createdAt, version, Bits.toRules(number, originPort));
    }

    private Mutation mutation(String actor, int version, boolean running, List<DocumentChange> documents) {
        Lifecycle lifecycle = new Lifecycle(version, running ? ActorState.RUNNING : ActorState.SUSPENDED, null);
        return new Mutation(identity(actor), createdAt, lifecycle, documents, madeNow());
    }

    private static Batch shared(String atespace, DocumentChange document) {
        return Batch.of(new SharedMutation(atespace, List.of(document), madeNow()));
    }

    private static Provenance madeNow() {
        return new Provenance("chaos", "", Instant.now());
    }

    private static Stream<String> names(String kind, int count) {
        return IntStream.range(0, count).mapToObj(i -> kind + "-" + i);
    }
}
