package io.sluice.chaos;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.chaos.Event.Entry;
import io.sluice.chaos.Event.Write;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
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
 *   <li>A <em>steady</em> Actor gets only duplicates, so no change can excuse a cut of its tunnels.
 *   <li>A <em>ledger</em> Actor gets each of its documents once, so no later mutation can hide a lost one.
 * </ul>
 */
final class Source {
    private static final List<String> BUSY = names("busy", 5).toList();

    /** The Actors that hold tunnels. */
    static final List<String> CONNECTING =
            Stream.concat(BUSY.stream(), names("steady", 3)).toList();

    /** A mutation, and what to record once it is acknowledged at a given time. */
    record Change(Mutation mutation, LongFunction<Event> event) {}

    private final History history;
    private final int originPort;
    private final Random random;
    private final Instant createdAt = Instant.now();
    private final Map<String, Integer> versions = new HashMap<>();
    private final List<Mutation> past = new ArrayList<>();
    private int entries;

    Source(History history, int originPort, long seed) {
        this.history = history;
        this.originPort = originPort;
        this.random = new Random(seed);
    }

    static ActorIdentity identity(String actor) {
        return new ActorIdentity(new ActorName("chaos", actor), new Uid(actor));
    }

    synchronized List<Change> createActors() {
        return CONNECTING.stream().map(actor -> nextVersion(actor, true)).toList();
    }

    synchronized Change next() {
        return random.nextBoolean()
                ? nextVersion(BUSY.get(random.nextInt(BUSY.size())), random.nextInt(5) > 0)
                : nextEntry();
    }

    /** An earlier version again, as a producer that was slow or that retried would send it. */
    synchronized Mutation duplicate() {
        return past.get(random.nextInt(random.nextInt(3) == 0 ? CONNECTING.size() : past.size()));
    }

    synchronized List<String> actors() {
        return Stream.concat(CONNECTING.stream(), names("ledger", (entries + Bits.COUNT - 1) / Bits.COUNT))
                .toList();
    }

    private Change nextVersion(String actor, boolean grants) {
        int version = versions.merge(actor, 1, Integer::sum);
        Mutation mutation = mutation(actor, version, grants, DocumentChange.DEFAULT_NAME, version);
        past.add(mutation);
        long sent = history.now();
        return new Change(mutation, acknowledged -> new Write(actor, version, grants, sent, acknowledged));
    }

    private Change nextEntry() {
        String actor = "ledger-" + entries / Bits.COUNT;
        int bit = entries++ % Bits.COUNT;
        return new Change(
                mutation(actor, 1, true, "entry-" + bit, 1 << bit),
                acknowledged -> new Entry(actor, bit, acknowledged));
    }

    private Mutation mutation(String actor, int version, boolean running, String document, int number) {
        return new Mutation(
                identity(actor),
                createdAt,
                new Lifecycle(version, running ? ActorState.RUNNING : ActorState.SUSPENDED, null),
                List.of(DocumentChange.put(
                        document, new Uid(document), createdAt, version, Bits.toRules(number, originPort))),
                new Provenance("chaos", "", Instant.now()));
    }

    private static Stream<String> names(String kind, int count) {
        return IntStream.range(0, count).mapToObj(i -> kind + "-" + i);
    }
}
