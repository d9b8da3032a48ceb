package io.sluice.bench;

import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.api.name.Uid;
import io.sluice.cli.demo.Download;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.pep.client.EdgeReader;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.testing.SubstrateDatabase;
import io.sluice.testing.TestPostgres;
import io.sluice.topics.KafkaSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * How fast a bridge that has just started publishes a full database, and then the time from a transaction until the
 * Actor's client sees its tunnel reset. Each snapshot is of a new database, and the last one's bridge stays for the cuts.
 */
final class BridgeBenchmark implements Benchmark {
    private static final String SNAPSHOT = "bridge-snapshot";
    private static final String SERVED = "bridge-snapshot-served";
    private static final String P50 = "bridge-p50";
    private static final String P99 = "bridge-p99";
    private static final int ACTORS = 200_000;
    private static final int PARTITIONS = 4;
    private static final int SNAPSHOTS = 3;
    private static final int TUNNELS = 500;
    private static final int WARM_UP_ROUNDS = 4;
    private static final Cuts CUTS = new Cuts(250, 5, 250);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Override
    public List<String> rows() {
        return List.of(SNAPSHOT, SERVED, P50, P99);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            TestPostgres postgres = lifetime.own(TestPostgres.start(Map.of("shared_buffers", "512MB")));
            KafkaSettings kafka = lifetime.own(new KafkaProcess(dir, true)).settings();
            Deployment sluice = lifetime.own(new Deployment(dir, kafka, PARTITIONS, ""));
            Role resolver = sluice.startResolver();
            Role edge = sluice.startEdge();
            List<Source> sources = new ArrayList<>();
            for (int i = 0; i < SNAPSHOTS; i++) {
                sources.add(lifetime.own(new Source("bench" + i, postgres.newDatabase(), sluice)));
            }
            resolver.awaitReady();
            edge.awaitReady();

            List<Double> published = new ArrayList<>();
            List<Double> served = new ArrayList<>();
            Source last = sources.get(SNAPSHOTS - 1);
            for (Source source : sources) {
                Role bridge = sluice.startBridge(source.url, resolver, "--source=" + source.name);
                Rates rates = source.snapshot(bridge, kafka, edge);
                published.add(rates.published);
                served.add(rates.served);
                if (source != last) {
                    bridge.program().stop();
                    sluice.retireBridge(source.url, resolver, "--source=" + source.name);
                }
            }
            report.add(SNAPSHOT, "per s", published);
            report.add(SERVED, "per s", served);

            if (chosen.contains(P50) || chosen.contains(P99)) {
                Role gateway = sluice.startEgress(List.of(edge.address())).awaitReady();
                Cuts.Rounds rounds = Cuts.measure(
                        WARM_UP_ROUNDS, last.open(gateway, last.take()), () -> last.cut(gateway, last.take()));
                report.add(P50, "ms", rounds.medians());
                report.add(P99, "ms", rounds.tails());
            }
        }
    }

    /** Actors a second. */
    private record Rates(double published, double served) {}

    /** A database of running Actors with policies, in an atespace of its own. */
    private static final class Source implements AutoCloseable {
        private final String name;
        private final String url;
        private final Deployment sluice;
        private final Connection connection;
        private final SubstrateDatabase substrate;
        private final List<EgressRule> rules;
        private final List<ActorName> actors;
        private final Random random = new Random(1);
        private int taken;

        Source(String name, String url, Deployment sluice) throws SQLException {
            this.name = name;
            this.url = url;
            this.sluice = sluice;
            connection = DriverManager.getConnection(url + "&reWriteBatchedInserts=true");
            substrate = new SubstrateDatabase(connection);
            rules = sluice.origin().rules();
            actors = IntStream.range(0, ACTORS)
                    .mapToObj(i -> new ActorName(name, "actor-" + i))
                    .toList();
            try (Statement statement = connection.createStatement()) {
                // Spares the load a check of the foreign key for each row.
                statement.execute("SET session_replication_role = replica");
                for (List<ActorName> batch : Lists.partition(actors, 10_000)) {
                    substrate.createActors(batch, ACTOR_STATE_RUNNING, rules);
                }
                statement.execute("RESET session_replication_role");
                statement.execute("VACUUM ANALYZE");
            }
        }

        /** Timed from the bridge's creation of its slot, which leaves out only the start of its JVM and its clients. */
        Rates snapshot(Role bridge, KafkaSettings kafka, Role edge) {
            try (var log = new KafkaConsumer<>(
                            kafka.clientConfig(
                                    Map.of(), Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed")),
                            new StringDeserializer(),
                            new ByteArrayDeserializer());
                    EdgeReader reader = EdgeReader.connect(List.of(edge.address()), sluice.transport())) {
                log.assign(IntStream.range(0, PARTITIONS)
                        .mapToObj(partition -> new TopicPartition(kafka.topics().actorMutations(), partition))
                        .toList());
                log.endOffsets(log.assignment()).forEach(log::seek);
                await().atMost(PATIENCE)
                        .pollInterval(Duration.ofMillis(10))
                        .failFast(() -> !bridge.program().handle().isAlive())
                        .until(this::hasSlot);
                long start = System.nanoTime();
                Collection<LogPosition> ends = readEveryActor(log, start);
                double published = rateSince(start);
                if (!reader.awaitPositions(ends, PATIENCE)) {
                    throw new AssertionError("the edge did not serve the snapshot");
                }
                Rates rates = new Rates(published, rateSince(start));
                System.err.printf(Locale.ROOT, "snapshot: %.0f/s published, %.0f/s served%n", published, rates.served);
                return rates;
            }
        }

        /** Actors that nothing has changed yet, so that no cache of the bridge's was warmed for them. */
        List<ActorName> take() {
            taken += TUNNELS;
            return actors.subList(taken - TUNNELS, taken);
        }

        List<Download> open(Role gateway, List<ActorName> owners) throws SQLException {
            List<ActorIdentity> identities = new ArrayList<>();
            for (ActorName owner : owners) {
                Uid uid = new Uid(
                        substrate.actor(owner).orElseThrow().getMetadata().getUid());
                identities.add(new ActorIdentity(owner, uid));
            }
            return identities.parallelStream()
                    .map(actor -> open(gateway, actor))
                    .toList();
        }

        double[] cut(Role gateway, List<ActorName> revoked) throws Exception {
            return CUTS.round(open(gateway, revoked), new Cuts.Changes() {
                @Override
                public void revoke(int tunnel) throws SQLException {
                    substrate.putPolicy(revoked.get(tunnel), rules);
                }

                @Override
                public void changeAnother() throws SQLException {
                    substrate.putPolicy(actors.get(random.nextInt(ACTORS / 2, ACTORS)), rules);
                }
            });
        }

        @Override
        public void close() throws SQLException {
            connection.close();
        }

        private Download open(Role gateway, ActorIdentity actor) {
            try {
                return new Download(sluice.hold(sluice.client(gateway, actor)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private boolean hasSlot() throws SQLException {
            try (Statement statement = connection.createStatement();
                    ResultSet slots = statement.executeQuery(
                            "SELECT 1 FROM pg_replication_slots WHERE database = current_database()")) {
                return slots.next();
            }
        }

        private Collection<LogPosition> readEveryActor(KafkaConsumer<String, byte[]> log, long start) {
            Map<Integer, LogPosition> ends = new HashMap<>();
            for (int seen = 0; seen < ACTORS; ) {
                if (System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw new AssertionError("the bridge published only " + seen + " Actors");
                }
                for (var record : log.poll(Duration.ofMillis(100))) {
                    if (record.key().startsWith(name)) {
                        seen++;
                        ends.put(record.partition(), new LogPosition(record.partition(), record.offset() + 1));
                    }
                }
            }
            return ends.values();
        }

        private static double rateSince(long startNanos) {
            return ACTORS / ((System.nanoTime() - startNanos) / 1e9);
        }
    }
}
