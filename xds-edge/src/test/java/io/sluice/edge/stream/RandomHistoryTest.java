package io.sluice.edge.stream;

import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.api.xds.ResourceTypes.PROGRESS;
import static io.sluice.api.xds.ResourceTypes.PROGRESS_NAME;
import static io.sluice.edge.Xds.entries;
import static io.sluice.edge.Xds.positions;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Positions;
import io.sluice.edge.stream.FakeEdge.Peer;
import io.sluice.proto.effective.EffectiveRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RandomHistoryTest {
    @Test
    void clientsConvergeAndNoResponseMisstatesItsPosition() {
        for (int seed = 0; seed < 300; seed++) {
            try {
                new History(new Random(seed)).run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    /** Random writes and subscriptions over a few names, with clients that read in fits and starts. */
    private static final class History {
        private final Random random;
        private final FakeEdge edge = new FakeEdge(new StreamLimits(10, 100, 1000, 40));
        private final List<Reader> readers = List.of(new Reader(), new Reader(), new Reader());
        // Every change to each name, by position.
        private final Map<String, TreeMap<Long, String>> timeline = new HashMap<>();

        History(Random random) {
            this.random = random;
        }

        void run() {
            for (int step = 0; step < 200; step++) {
                String actor = "a/n" + random.nextInt(5);
                String name = actor + "/u" + random.nextInt(2);
                Reader reader = readers.get(random.nextInt(readers.size()));
                switch (random.nextInt(7)) {
                    case 0, 1 -> write(actor, running("u" + random.nextInt(2), "g" + random.nextInt(3)));
                    case 2 -> write(actor, null);
                    case 3 -> reader.add(name);
                    case 4 -> reader.drop(name);
                    case 5 -> reader.peer.allow(random.nextInt(3));
                    default -> edge.elapse(random.nextInt(1000));
                }
                readers.forEach(Reader::check);
            }
            for (Reader reader : readers) {
                reader.peer.allow(Integer.MAX_VALUE);
                reader.check();
                reader.wanted.forEach(
                        name -> assertThat(reader.heard).containsEntry(name, entryAt(name, Long.MAX_VALUE)));
                reader.peer.stream.onEnd();
            }
            assertThat(edge.gauge("sluice.edge.subscriptions")).isZero();
        }

        private void write(String actor, EffectiveRecord record) {
            edge.write(actor, record);
            for (String uid : List.of("u0", "u1")) {
                String name = actor + "/" + uid;
                boolean exists = record != null && record.getUid().equals(uid);
                timeline.computeIfAbsent(name, key -> new TreeMap<>())
                        .put(
                                edge.position(partition(name)),
                                name + (exists ? "=" + record.getGeneration() : " removed"));
            }
        }

        private String entryAt(String name, long position) {
            Map.Entry<Long, String> found =
                    timeline.getOrDefault(name, new TreeMap<>()).floorEntry(position);
            return found == null ? name + " removed" : found.getValue();
        }

        private static int partition(String name) {
            return ActorIdentity.parse(name).name().partition(FakeEdge.PARTITIONS);
        }

        private final class Reader {
            final Peer peer = edge.connect(Positions.NONE).send(subscribe(PROGRESS, PROGRESS_NAME));
            final Set<String> wanted = new HashSet<>();
            final Map<String, String> heard = new HashMap<>();
            final Map<String, Long> heardAt = new HashMap<>();

            void add(String name) {
                wanted.add(name);
                peer.send(subscribe(POLICY, name));
            }

            void drop(String name) {
                wanted.remove(name);
                heard.remove(name);
                peer.send(subscribe(POLICY).addResourceNamesUnsubscribe(name));
            }

            void check() {
                for (DeltaDiscoveryResponse response : peer.responses()) {
                    Positions claimed = positions(response);
                    if (response.getTypeUrl().equals(PROGRESS)) {
                        heard.forEach((name, entry) -> assertThat(entry)
                                .isEqualTo(
                                        entryAt(name, Math.max(heardAt.get(name), claimed.offset(partition(name))))));
                        continue;
                    }
                    for (String entry : entries(response)) {
                        String name = entry.replaceAll("[= ].*", "");
                        long position = claimed.offset(partition(name));
                        assertThat(wanted).contains(name);
                        assertThat(entry).isEqualTo(entryAt(name, position));
                        heard.put(name, entry);
                        heardAt.put(name, position);
                    }
                }
            }
        }
    }
}
