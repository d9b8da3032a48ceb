package io.sluice.bridge.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.resolver.directory.MergedName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Plans random histories of one name, merges them as the resolver does, and compares the outcome with the tables. */
class RandomHistoryTest {
    private static final ActorName NAME = ActorName.parse("demo/agent");
    private static final String SOURCE = "substrate";

    /** The tables, and what their rows mean. */
    private record State(Row actor, boolean running, Row policy, List<EgressRule> rules) {
        static final State EMPTY = new State(null, false, null, List.of());
    }

    @Test
    void whatIsServedFollowsTheDatabaseThroughNamesakesReplaysAndRestores() {
        for (long seed = 0; seed < 400; seed++) {
            try {
                new History(new Random(seed)).run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private static final class History {
        private final Random random;
        private final MergedName resolver = new MergedName(NAME);
        private final List<State> backups = new ArrayList<>(List.of(State.EMPTY));
        private final Set<String> dead = new HashSet<>();
        private Instant now = Instant.parse("2030-01-01T00:00:00Z");
        private State state = State.EMPTY;
        private String liveUid;
        private Served served = read();
        private Change change;
        private int uids;

        History(Random random) {
            this.random = random;
        }

        void run() {
            for (int step = 0; step < 40 && dead.size() < 15; step++) {
                now = now.plusMillis(random.nextInt(3));
                switch (random.nextInt(10)) {
                    case 0 -> {
                        state = backups.get(random.nextInt(backups.size()));
                        change = Change.whole(state.actor(), state.policy());
                    }
                    case 1 -> {
                        // The broker's clock may run ahead of the bridge's.
                        resolver.spoil(now.plusMillis(random.nextInt(5)));
                        served = read();
                        transact();
                    }
                    default -> transact();
                }
                publish();
                backups.add(state);
            }
        }

        private void publish() {
            Plan plan = Planner.plan(NAME, change, served, SOURCE, now);
            if (plan.mutation() != null) {
                resolver.merge(plan.mutation(), now);
            }
            check(resolver.describe());
            assertThat(Planner.plan(NAME, change, read(), SOURCE, now).mutation())
                    .as("a replay")
                    .isNull();
            assertThat(Planner.plan(NAME, Change.whole(state.actor(), state.policy()), read(), SOURCE, now)
                            .mutation())
                    .as("a snapshot")
                    .isNull();
            // Within a batch the bridge goes by its own prediction.
            served = random.nextBoolean() ? plan.after() : read();
        }

        private void check(ActorDescription actual) {
            String uid = state.actor() == null ? null : state.actor().uid();
            if (liveUid != null && !liveUid.equals(uid)) {
                dead.add(liveUid);
            }
            liveUid = dead.contains(uid) ? null : uid;
            if (liveUid != null) {
                assertThat(actual.getUid()).isEqualTo(liveUid);
            }
            boolean granted = liveUid != null && state.running() && state.policy() != null;
            assertThat(!actual.getGeneration().isEmpty()).as("has a policy").isEqualTo(granted);
            assertThat(actual.getEffectiveRulesList()).isEqualTo(granted ? state.rules() : List.of());
        }

        private void transact() {
            change = Change.NONE;
            for (int left = 1 + random.nextInt(4); left > 0; left--) {
                if (state.actor() == null) {
                    change = change.insertActor(writeActor("actor-" + uids++, 1));
                } else {
                    write(state.actor(), state.policy());
                }
            }
        }

        private void write(Row actor, Row policy) {
            switch (random.nextInt(9)) {
                case 0 -> {
                    state = State.EMPTY;
                    change = Change.ABSENT.deletePolicy();
                }
                case 1 -> {
                    state = new State(actor, state.running(), null, List.of());
                    change = change.deletePolicy();
                }
                case 2, 3 -> change = change.updateActor(writeActor(actor.uid(), actor.version() + random.nextInt(2)));
                case 4 -> {
                    state = new State(bumped(actor), state.running(), policy, state.rules());
                    change = change.updateActor(new Row(actor.uid(), actor.version() + 1, null));
                }
                case 5 -> {
                    if (policy != null) {
                        state = new State(actor, state.running(), bumped(policy), state.rules());
                        change = change.putPolicy(new Row(policy.uid(), policy.version() + 1, null));
                    } else {
                        writePolicy("policy-" + uids++, 1);
                    }
                }
                default -> {
                    if (policy == null) {
                        writePolicy("policy-" + uids++, 1);
                    } else {
                        writePolicy(policy.uid(), policy.version() + random.nextInt(2));
                    }
                }
            }
        }

        /** Creation times are few, so that namesakes tie and go backwards. States 0 and 8 are unknown. */
        private Row writeActor(String uid, long version) {
            int code = random.nextBoolean() ? 2 : random.nextInt(9);
            Row row = Rows.actor(uid, version, random.nextInt(3), code, "192.0.2." + random.nextInt(2));
            state = new State(row, code == 1 || code == 2, state.policy(), state.rules());
            return row;
        }

        private void writePolicy(String uid, long version) {
            boolean valid = random.nextInt(6) > 0;
            List<EgressRule> rules = Rows.allow((valid ? "host" : "Not a host ") + random.nextInt(1000) + ".test");
            Row row = Rows.policy(uid, version, random.nextInt(3), rules);
            state = new State(state.actor(), state.running(), row, valid ? rules : List.of());
            change = change.putPolicy(row);
        }

        private Served read() {
            return Served.of(resolver.describe(), SOURCE);
        }

        private static Row bumped(Row row) {
            return new Row(row.uid(), row.version() + 1, row.proto());
        }
    }
}
