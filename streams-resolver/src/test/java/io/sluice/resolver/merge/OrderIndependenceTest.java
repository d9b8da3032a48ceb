package io.sluice.resolver.merge;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Worker;
import io.sluice.resolver.Sample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** K10: histories with namesakes, deletions and invalid parts, each replayed in several orders with duplicates. */
class OrderIndependenceTest {
    private static final int HISTORIES = 1500;
    private static final int ORDERS = 4;
    private static final List<ActorState> STATES = List.of(ActorState.values());
    private static final String INVALID_WORKER = "not an address";

    /** What gateways can tell apart, other than the generation. */
    private record Outcome(String uid, String worker, boolean available, List<String> hosts) {
        static final Outcome NOTHING = new Outcome("", "", false, List.of());
    }

    @Test
    void anyOrderAndDuplicationEndsInTheSameAvailabilityAndRules() {
        int available = 0;
        for (long seed = 0; seed < HISTORIES; seed++) {
            Random random = new Random(seed);
            List<Mutation> history = history(random);
            Outcome expected = oracle(history);
            available += expected.available() ? 1 : 0;
            for (int order = 0; order < ORDERS; order++) {
                Replay log = new Replay();
                shuffledWithDuplicates(history, random).forEach(log::apply);
                assertThat(outcome(log)).as("seed %d", seed).isEqualTo(expected);
            }
        }
        assertThat(available).as("histories that end in a grant").isBetween(HISTORIES / 5, HISTORIES * 4 / 5);
    }

    @Test
    void noSpuriousCutsFromARecordThatWasSeenBefore() {
        for (long seed = 0; seed < HISTORIES; seed++) {
            Random random = new Random(seed);
            List<Mutation> history = shuffledWithDuplicates(history(random), random);
            Replay log = new Replay();
            for (int i = 0; i < history.size(); i++) {
                log.apply(history.get(i));
                Step again = log.apply(history.get(random.nextInt(i + 1)));
                assertThat(again.changed() || again.publish())
                        .as("seed %d", seed)
                        .isFalse();
            }
        }
    }

    private static Outcome outcome(Replay log) {
        return log.served == null
                ? Outcome.NOTHING
                : new Outcome(
                        log.served.getUid(),
                        log.served.getBinding().getWorkerAddress(),
                        !log.generation().isEmpty(),
                        log.hosts());
    }

    /** Reads the answer off the whole set of mutations, with no state and no order. */
    private static Outcome oracle(List<Mutation> all) {
        Uid actor = Collections.max(
                        all,
                        comparing(Mutation::createdAt)
                                .thenComparing(m -> m.actor().uid()))
                .actor()
                .uid();
        List<Mutation> own =
                all.stream().filter(m -> m.actor().uid().equals(actor)).toList();
        List<Lifecycle> lifecycles =
                own.stream().map(Mutation::lifecycle).filter(Objects::nonNull).toList();
        if (lifecycles.isEmpty() || lifecycles.stream().anyMatch(l -> l.state() == ActorState.DELETED)) {
            return Outcome.NOTHING;
        }
        Lifecycle lifecycle = Collections.max(lifecycles, comparingLong(Lifecycle::version));
        String worker = lifecycle.worker() == null ? "" : lifecycle.worker().address();
        List<DocumentChange> documents = own.stream()
                .flatMap(m -> m.documents().stream())
                .collect(groupingBy(DocumentChange::name, TreeMap::new, toList()))
                .values()
                .stream()
                .map(namesakes -> Collections.max(
                        namesakes,
                        comparing(DocumentChange::createdAt)
                                .thenComparing(DocumentChange::uid)
                                .thenComparing(DocumentChange::deleted)
                                .thenComparingLong(DocumentChange::version)))
                .filter(document -> !document.deleted())
                .toList();
        List<String> hosts = documents.stream()
                .flatMap(document -> Sample.hosts(document.rules()).stream())
                .toList();
        if (!lifecycle.state().isRunning() || worker.equals(INVALID_WORKER) || hosts.contains(Sample.INVALID_HOST)) {
            return Outcome.NOTHING;
        }
        return new Outcome(
                actor.value(), lifecycle.state() == ActorState.RUNNING ? worker : "", !documents.isEmpty(), hosts);
    }

    private static List<Mutation> shuffledWithDuplicates(List<Mutation> history, Random random) {
        List<Mutation> log = new ArrayList<>(history);
        for (int i = random.nextInt(history.size() + 1); i > 0; i--) {
            log.add(history.get(random.nextInt(history.size())));
        }
        Collections.shuffle(log, random);
        return log;
    }

    /** No version is used twice, as a source guarantees, and few creation times are, so that namesakes often tie. */
    private static List<Mutation> history(Random random) {
        List<Mutation> history = new ArrayList<>();
        for (int namesake = random.nextInt(3); namesake >= 0; namesake--) {
            Sample actor = Sample.named("team/agent").namesake("actor-" + namesake, random.nextInt(2));
            for (int version = 1 + random.nextInt(7); version > 0; version--) {
                List<DocumentChange> documents = new ArrayList<>();
                for (String name : List.of("a", "b", "c")) {
                    for (int uid = 0; uid < 3; uid++) {
                        if (random.nextInt(8) == 0) {
                            documents.add(document(name, uid, version, random));
                        }
                    }
                }
                Lifecycle lifecycle = random.nextInt(4) == 0 ? null : lifecycle(version, random);
                history.add(actor.mutation(lifecycle, documents.toArray(DocumentChange[]::new)));
            }
        }
        return history;
    }

    private static Lifecycle lifecycle(int version, Random random) {
        ActorState state = random.nextBoolean() ? ActorState.RUNNING : STATES.get(random.nextInt(STATES.size()));
        String address = random.nextInt(15) == 0 ? INVALID_WORKER : "10.0.0." + random.nextInt(2);
        return new Lifecycle(version, state, random.nextInt(3) == 0 ? null : new Worker(address, ""));
    }

    private static DocumentChange document(String name, int namesake, int version, Random random) {
        String host = random.nextInt(15) == 0 ? Sample.INVALID_HOST : name + namesake + "-v" + version + ".test";
        boolean deleted = random.nextInt(5) == 0;
        return new DocumentChange(
                name,
                new Uid(name + namesake),
                Sample.START.plusSeconds(namesake % 2),
                version,
                deleted,
                deleted ? List.of() : Sample.rules(host));
    }
}
