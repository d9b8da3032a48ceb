package io.sluice.bench.pipeline;

import static io.sluice.bench.pipeline.Stack.PARTITIONS;
import static io.sluice.bench.pipeline.Stack.PATIENCE;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.api.name.Uid;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.load.Latencies;
import io.sluice.bench.load.Pace;
import io.sluice.bench.load.Rounds;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.HoldingOrigin;
import io.sluice.harness.KafkaProcess;
import io.sluice.pep.client.EdgeReader;
import io.sluice.proto.substrate.AllPorts;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.testing.SubstrateDatabase;
import io.sluice.testing.TestPostgres;
import io.sluice.topics.KafkaSettings;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
 * How fast a new deployment comes to serve a full database, and then the time from a transaction until the Actor's
 * client sees its tunnel reset.
 */
public final class BridgeBenchmark implements Benchmark {
    private static final String SNAPSHOT = "bridge-snapshot";
    private static final String COLD = "bridge-snapshot-cold";
    private static final String P50 = "bridge-p50";
    private static final String P99 = "bridge-p99";
    private static final String ATESPACE = "bench";
    private static final int ACTORS = 1_000_000;
    private static final int FIRST_ACTORS = 200_000;
    private static final int TUNNELS = 500;
    private static final int WARM_UP_ROUNDS = 5;
    private static final int CHANGES_PER_SECOND = 250;
    private static final int CHANGES_PER_CUT = 5;
    private static final List<EgressRule> RULES = List.of(EgressRule.newBuilder()
            .setHttp(HttpRule.newBuilder()
                    .addHostnames(HoldingOrigin.HOST)
                    .setPorts(Ports.newBuilder().setAll(AllPorts.getDefaultInstance())))
            .build());

    @Override
    public List<String> rows() {
        return List.of(SNAPSHOT, COLD, P50, P99);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            String database = lifetime.own(TestPostgres.start(Map.of("shared_buffers", "512MB")))
                    .newDatabase();
            Connection connection = lifetime.own(DriverManager.getConnection(database + "&reWriteBatchedInserts=true"));
            fill(connection);
            KafkaSettings kafka = lifetime.own(new KafkaProcess(dir, true)).settings();
            Deployment sluice = lifetime.own(new Deployment(dir, kafka, PARTITIONS, ""));
            Role resolver = sluice.startResolver();
            Role edge = sluice.startEdge();
            resolver.awaitReady();
            edge.awaitReady();
            Role bridge = sluice.startBridge(database, resolver);

            EdgeReader reader = lifetime.own(EdgeReader.connect(List.of(edge.address()), sluice.transport()));
            measureSnapshot(connection, kafka, bridge, reader, report);
            if (chosen.contains(P50) || chosen.contains(P99)) {
                Role gateway = sluice.startEgress(List.of(edge.address())).awaitReady();
                new Traffic(lifetime.own(new HeldTunnels(sluice, gateway)), connection).measure(report);
            }
        }
    }

    private static ActorName actor(int index) {
        return new ActorName(ATESPACE, "actor-" + index);
    }

    private static void fill(Connection connection) throws SQLException {
        List<ActorName> actors =
                IntStream.range(0, ACTORS).mapToObj(BridgeBenchmark::actor).toList();
        try (Statement statement = connection.createStatement()) {
            // Spares the load a check of the foreign key for each row.
            statement.execute("SET session_replication_role = replica");
            for (List<ActorName> batch : Lists.partition(actors, 10_000)) {
                new SubstrateDatabase(connection).createActors(batch, ACTOR_STATE_RUNNING, RULES);
            }
            statement.execute("RESET session_replication_role");
            statement.execute("VACUUM ANALYZE");
        }
    }

    /** Actors a second, from when the bridge creates its slot until the edge serves them all. */
    private static void measureSnapshot(
            Connection connection, KafkaSettings kafka, Role bridge, EdgeReader edge, Report report)
            throws SQLException {
        Map<String, Object> config =
                kafka.clientConfig(Map.of(), Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed"));
        try (var log = new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer());
                Statement statement = connection.createStatement()) {
            log.assign(IntStream.range(0, PARTITIONS)
                    .mapToObj(partition -> new TopicPartition(kafka.topics().actorMutations(), partition))
                    .toList());
            String slot = "SELECT 1 FROM pg_replication_slots";
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> statement.executeQuery(slot).next());

            long startMillis = System.currentTimeMillis();
            bridge.awaitReady();
            List<LogPosition> ends = log.endOffsets(log.assignment()).entrySet().stream()
                    .map(end -> new LogPosition(end.getKey().partition(), end.getValue()))
                    .toList();
            if (!edge.awaitPositions(ends, PATIENCE)) {
                throw new AssertionError("the edge did not serve the snapshot");
            }
            long servedMillis = System.currentTimeMillis();

            // Only now, because reading the log takes a tenth of the two cores.
            long[] loggedMillis = timesOfEveryActor(log, ends);
            report.addAtLeast(20_000, SNAPSHOT, "per s", List.of(1e3 * ACTORS / (servedMillis - startMillis)));
            report.add(COLD, "per s", List.of(1e3 * FIRST_ACTORS / (loggedMillis[FIRST_ACTORS - 1] - startMillis)));
        }
    }

    /** When each Actor reached the log, in order. Fails unless all of them did so before {@code ends}. */
    private static long[] timesOfEveryActor(KafkaConsumer<String, byte[]> log, List<LogPosition> ends) {
        Map<Integer, Long> limits = new HashMap<>();
        ends.forEach(end -> limits.put(end.partition(), end.offset()));
        Map<String, Long> times = new HashMap<>();
        log.seekToBeginning(List.of());
        while (log.assignment().stream()
                .anyMatch(partition -> log.position(partition) < limits.get(partition.partition()))) {
            for (var record : log.poll(Duration.ofMillis(100))) {
                if (record.key().startsWith(ATESPACE) && record.offset() < limits.get(record.partition())) {
                    times.put(record.key(), record.timestamp());
                }
            }
        }
        if (times.size() != ACTORS) {
            throw new AssertionError("the bridge was ready with only " + times.size() + " Actors published");
        }
        return times.values().stream().mapToLong(Long::longValue).sorted().toArray();
    }

    /** Tunnels for Actors of the database's first half, and a background of changes to the second. */
    private static final class Traffic {
        private final HeldTunnels tunnels;
        private final SubstrateDatabase substrate;
        private final Random random = new Random(1);
        private int opened;

        Traffic(HeldTunnels tunnels, Connection connection) {
            this.tunnels = tunnels;
            substrate = new SubstrateDatabase(connection);
        }

        void measure(Report report) throws Exception {
            List<HeldTunnel> standing = openMore();
            List<Latencies> rounds = Rounds.after(WARM_UP_ROUNDS, this::round);
            HeldTunnel.requireOpen(standing);
            report.add(P50, "ms", Latencies.percentiles(50, rounds));
            report.addAtMost(75, P99, "ms", Latencies.percentiles(99, rounds));
        }

        private Latencies round() throws SQLException {
            List<HeldTunnel> revoked = openMore();
            Pace pace = new Pace(CHANGES_PER_SECOND);
            // So that the garbage and compilation of the handshakes are not charged to a cut.
            changeOthers(pace, CHANGES_PER_SECOND);
            for (int i = 0; i < TUNNELS; i++) {
                revoked.get(i).revokedAt(pace.next());
                substrate.putPolicy(actor(opened - TUNNELS + i), RULES);
                changeOthers(pace, CHANGES_PER_CUT - 1);
            }
            return HeldTunnel.awaitCuts(revoked);
        }

        private void changeOthers(Pace pace, int count) throws SQLException {
            for (int i = 0; i < count; i++) {
                pace.next();
                substrate.putPolicy(actor(random.nextInt(ACTORS / 2, ACTORS)), RULES);
            }
        }

        private List<HeldTunnel> openMore() throws SQLException {
            List<ActorIdentity> owners = new ArrayList<>();
            while (owners.size() < TUNNELS) {
                ActorName name = actor(opened++);
                String uid = substrate.actor(name).orElseThrow().getMetadata().getUid();
                owners.add(new ActorIdentity(name, new Uid(uid)));
            }
            return tunnels.open(owners);
        }
    }
}
