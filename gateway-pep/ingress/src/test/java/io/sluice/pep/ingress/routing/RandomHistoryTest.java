package io.sluice.pep.ingress.routing;

import static io.sluice.pep.ingress.routing.Samples.A;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.Uid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** An Actor is suspended, moved and re-created, while the edge lags and skips, and ate-api's answers come late. */
class RandomHistoryTest {
    @Test
    void theCacheKeepsItsInvariantsThroughAnyHistory() {
        for (int seed = 0; seed < 200; seed++) {
            try {
                new History(seed).run();
            } catch (AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private static final class History {
        private final Random random;
        private final RoutingRig rig = new RoutingRig();

        /** Every state that the name has had, with null for a time without a worker. */
        private final List<Binding> states = new ArrayList<>();

        private final Map<Uid, Long> highestServed = new HashMap<>();
        private final Map<Binding, Long> toldAt = new HashMap<>();
        private final Set<Binding> failed = new HashSet<>();
        private int namesakes;
        private int version;
        private int edgeAt;
        private Binding shown;
        private long edgeHeardAt;
        private Binding inFlight;

        History(long seed) {
            random = new Random(seed);
            states.add(null);
        }

        void run() {
            for (int step = 0; step < 200; step++) {
                switch (random.nextInt(12)) {
                    case 0 -> states.add(null);
                    case 1 -> place();
                    case 2 -> recreate();
                    case 3, 4 -> ask();
                    case 5, 6 -> answer();
                    case 7, 8 -> advanceEdge(random.nextInt(Math.min(3, states.size() - edgeAt)));
                    case 9 -> failAtTheWorker();
                    case 10 -> passTime();
                    default -> reconnect();
                }
                checkWhatIsServed();
            }
            checkThatItSettles();
        }

        private Binding truth() {
            return states.getLast();
        }

        private void place() {
            states.add(Samples.binding(A, "uid-" + namesakes, ++version));
        }

        private void recreate() {
            if (random.nextInt(3) == 0) {
                namesakes++;
                version = 0;
                states.add(null);
            }
        }

        private void ask() {
            if (inFlight == null) {
                assertThat(rig.resolve(A)).isNotDone();
                if (truth() == null) {
                    place();
                }
                inFlight = truth();
            }
        }

        private void answer() {
            if (inFlight != null) {
                rig.answer(inFlight);
                toldAt.put(inFlight, rig.millis());
                failed.remove(inFlight);
                if (inFlight.equals(truth())) {
                    assertThat(served()).as("a fresh resume is served").isEqualTo(inFlight);
                }
                inFlight = null;
            }
        }

        private void advanceEdge(int by) {
            edgeAt += by;
            if (!rig.subscribed.contains(A)) {
                return;
            }
            Binding before = served();
            Binding shownBefore = shown;
            shown = states.get(edgeAt);
            if (shown == null) {
                rig.withdraw(A);
            } else {
                rig.show(shown);
                if (!shown.equals(shownBefore)) {
                    toldAt.put(shown, rig.millis());
                }
            }
            if (before != null && states.indexOf(before) > edgeAt) {
                assertThat(served()).as("a lagging edge undoes nothing").isEqualTo(before);
            } else if (before != null && before.equals(shownBefore) && !failed.contains(shown)) {
                assertThat(served()).as("a confirmed entry follows the edge").isEqualTo(shown);
            }
        }

        private void failAtTheWorker() {
            Binding binding = served();
            if (binding != null) {
                rig.cache.evict(binding, Eviction.RESET);
                failed.add(binding);
            }
        }

        private void passTime() {
            // A call is answered before it would count as lost, so that there is never more than one.
            if (inFlight != null && rig.millis() - rig.lastCall().atMillis() > 20_000) {
                answer();
            }
            if (random.nextBoolean()) {
                rig.loop.pass(random.nextInt(7_000));
            } else {
                rig.passHealthy(1 + random.nextInt(6));
                edgeHeardAt = rig.millis();
            }
        }

        private void reconnect() {
            rig.reconnect();
            edgeHeardAt = rig.millis();
            advanceEdge(0);
        }

        private void checkWhatIsServed() {
            Binding binding = served();
            if (binding == null) {
                return;
            }
            assertThat(failed).as("what failed needs a resume to come back").doesNotContain(binding);
            assertThat(binding.version())
                    .as("versions of one UID never go backwards")
                    .isEqualTo(highestServed.merge(binding.uid(), binding.version(), Math::max));
            long vouchedAt = Math.max(toldAt.get(binding), binding.equals(shown) ? edgeHeardAt : 0);
            assertThat(rig.millis() - vouchedAt).as("something vouched for it").isLessThan(5_000);
        }

        private void checkThatItSettles() {
            answer();
            ask();
            answer();
            edgeAt = states.size() - 1;
            reconnect();
            rig.passHealthy(20);
            assertThat(served()).as("the truth is served without expiry").isEqualTo(truth());
        }

        private Binding served() {
            return rig.cache.find(A);
        }
    }
}
