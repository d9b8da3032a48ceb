package io.sluice.bridged;

import static io.sluice.bridged.Site.soon;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_SUSPENDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.common.net.HostAndPort;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.bridge.Bridge;
import io.sluice.cli.demo.ActorClient.RefusedException;
import io.sluice.cli.demo.Download;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.DocumentChange;
import io.sluice.events.Mutation;
import io.sluice.harness.AdminPort;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Link;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import io.sluice.monitoring.Mention;
import io.sluice.monitoring.Scrape;
import io.sluice.testing.SubstrateDatabase;
import io.sluice.testing.TestPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** From a transaction in a real PostgreSQL to an Actor's tunnel. */
class BridgedTest {
    private static final int KILLS = Integer.getInteger("sluice.bridge.kills", 2);
    private static final long SEED = Long.getLong("sluice.bridge.seed", new Random().nextLong());

    private static Site site;
    private static HostAndPort gateway;

    private final Lifetime test = new Lifetime();
    private Connection connection;
    private SubstrateDatabase substrate;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        site = new Site(dir);
        gateway = site.gateway(Duration.ofMinutes(1));
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @BeforeEach
    void connect() throws SQLException {
        connection = test.own(DriverManager.getConnection(site.database));
        substrate = new SubstrateDatabase(connection);
    }

    @AfterEach
    void disconnect() {
        test.close();
    }

    @Test
    void aCommittedUpdateCutsALiveTunnel() throws Exception {
        ActorIdentity suspended = running("committed/suspended");
        test.own(site.bridge());
        ActorIdentity narrowed = running("committed/narrowed");
        Download ofSuspended = open(gateway, suspended);
        Download ofNarrowed = open(gateway, narrowed);

        substrate.setState(suspended.name(), ACTOR_STATE_SUSPENDED);
        assertCut(ofSuspended);
        assertRefused(gateway, suspended, 403);
        assertThat(ofNarrowed.cutAtNanos()).isNotDone();

        substrate.putPolicy(narrowed.name(), List.of());
        assertCut(ofNarrowed);
        assertRefused(gateway, narrowed, 403);
    }

    @Test
    void everyMetricThatTheAlertsTheDashboardAndTheManualNameIsExported() throws Exception {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        test.own(site.bridge(site.database, false, meters));
        // The bridge has to have seen the names before their absence means anything.
        open(gateway, running("aardvark/zebra"));
        Scrape scrape = new Scrape(meters.scrape());

        assertThat(Mention.all())
                .filteredOn(Mention::isOfTheBridge)
                .isNotEmpty()
                .allMatch(scrape::has);
        assertThat(scrape.text()).doesNotContain("aardvark", "zebra");
    }

    @Test
    void aRolledBackUpdateDoesNothing() throws Exception {
        test.own(site.bridge());
        ActorIdentity spared = running("undone/spared");
        ActorIdentity witness = running("undone/witness");
        Download ofSpared = open(gateway, spared);
        Download ofWitness = open(gateway, witness);
        MutationLog log = test.own(new MutationLog(site.kafka, "undone"));
        int before = log.read().size();

        connection.setAutoCommit(false);
        substrate.setState(spared.name(), ACTOR_STATE_SUSPENDED);
        substrate.deletePolicy(spared.name());
        connection.rollback();
        // Once this later change has taken effect, the bridge has read past the rollback.
        substrate.deleteActor(witness.name());
        connection.commit();
        assertCut(ofWitness);

        assertThat(log.read().stream().skip(before)).extracting(Mutation::actor).containsExactly(witness);
        assertThat(ofSpared.cutAtNanos()).isNotDone();
    }

    @Test
    @Timeout(3600) // Each wait has its own limit, and their number depends on KILLS.
    void theEdgeAgreesWithTheDatabaseHoweverTheBridgeIsKilled() throws Exception {
        Random random = new Random(SEED);
        String seed = "-Dsluice.bridge.seed=" + SEED;
        MutationLog log = test.own(new MutationLog(site.kafka, Writers.ATESPACE));
        Writers writers = test.own(new Writers(site.database, random));
        AdminPort admin = new AdminPort(FreePorts.next());

        for (int kill = 0; kill < KILLS; kill++) {
            try (Program bridge = site.bridgeProcess(admin.address())) {
                int published = log.read().size();
                // Either as soon as it publishes its backlog, or somewhere in the stream that follows.
                if (kill % 2 == 0) {
                    bridge.awaitUntil(admin::isReady);
                    published = log.read().size() + random.nextInt(150);
                }
                int last = published;
                bridge.awaitUntil(() -> log.read().size() > last);
            }
        }
        test.own(site.bridge());
        writers.close();

        Served due = Served.accordingTo(connection, Writers.ATESPACE);
        assertThat(due.policies()).isNotEmpty();
        soon().untilAsserted(() -> {
            Served served = Served.byEdge(site, writers.actors);
            assertThat(served.policies()).as(seed).containsExactlyInAnyOrderEntriesOf(due.policies());
            assertThat(served.bindings()).as(seed).containsExactlyInAnyOrderEntriesOf(due.bindings());
        });
        for (Mutation mutation : log.read()) {
            assertThat(writers.committed.contains(mutation.actor()))
                    .as("%s: committed %s", seed, mutation)
                    .isTrue();
            for (DocumentChange policy : mutation.documents()) {
                if (!policy.deleted()) {
                    assertThat(writers.committed.contains(policy.rules()))
                            .as("%s: committed %s", seed, mutation)
                            .isTrue();
                    assertThat(Writers.ownerOf(policy.rules()))
                            .as(seed)
                            .isEqualTo(mutation.actor().uid());
                }
            }
        }
    }

    @Test
    void aStalledBridgeMakesTheGatewayStale() throws Exception {
        int port = TestPostgres.shared().port();
        Link link = test.own(new Link(HostAndPort.fromParts("127.0.0.1", port)));
        test.own(site.bridge(
                site.database.replace(":" + port, ":" + link.address().getPort()), false));
        ActorIdentity actor = running("stalled/actor");
        HostAndPort impatient = site.gateway(Duration.ofSeconds(4));
        Download download = open(impatient, actor);

        link.blackHole();
        assertCut(download);
        assertRefused(impatient, actor, 503);

        link.heal();
        open(impatient, actor);
    }

    @Test
    void verifyFindsWhatTheStreamCannotSeeAndAResnapshotRepairsIt() throws Exception {
        Bridge first = test.own(site.bridge());
        ActorIdentity actor = running("verified/actor");
        Download download = open(gateway, actor);
        soon().untilAsserted(() -> site.command(site.database, "--verify").succeeded());

        first.close();
        substrate.deleteActor(actor.name());
        try (Statement statement = connection.createStatement()) {
            soon().ignoreExceptions()
                    .until(() -> statement.execute(
                            "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots"
                                    + " WHERE database = current_database()"));
        }
        Outcome differing = site.command(site.database, "--verify");
        differing.failed(1, "1 difference", "--resnapshot");
        assertThat(differing.out()).startsWith("verified/actor: ").hasLineCount(1);

        test.own(site.bridge(site.database, true));
        assertCut(download);
        soon().untilAsserted(() -> site.command(site.database, "--verify").succeeded());
    }

    @Test
    void retiringDropsTheSlot() throws Exception {
        site.bridge().close();
        assertThat(slots()).isOne();

        assertThat(site.command(site.database, "--retire").succeeded()).contains("Retired");
        assertThat(slots()).isZero();
    }

    @Test
    void aDatabaseThatCannotBeUsedIsNamedWithoutItsPassword() throws Exception {
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE ROLE visitor LOGIN PASSWORD 'hunter/2'");
        }
        String rest = site.database.substring("jdbc:postgresql://".length(), site.database.indexOf('?'));

        Outcome refused = site.command("postgres://visitor:hunter3@" + rest, "--verify");
        refused.failed(3, "password authentication failed");
        Outcome unprivileged = site.command("postgres://visitor:hunter%2F2@" + rest, "--verify");
        assertThat(unprivileged.err()).contains("GRANT");
        assertThat(unprivileged.exitCode()).isOne();
        assertThat(refused.err() + unprivileged.err()).doesNotContain("hunter");
        site.command("postgres://" + FreePorts.next(), "--verify").failed(3, "refused");
    }

    private int slots() throws SQLException {
        try (Statement statement = connection.createStatement();
                var row = statement.executeQuery(
                        "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()")) {
            row.next();
            return row.getInt(1);
        }
    }

    private ActorIdentity running(String text) throws SQLException {
        ActorName name = ActorName.parse(text);
        Uid uid = new Uid(substrate.createActor(name, ACTOR_STATE_RUNNING));
        substrate.putPolicy(name, site.origin.rules());
        return new ActorIdentity(name, uid);
    }

    private static Download open(HostAndPort through, ActorIdentity actor) {
        return soon().ignoreException(RefusedException.class).until(() -> site.hold(through, actor), Objects::nonNull);
    }

    private static void assertCut(Download download) {
        assertThat(download.cutAtNanos()).succeedsWithin(Duration.ofSeconds(20));
    }

    private static void assertRefused(HostAndPort through, ActorIdentity actor, int status) {
        // A refusal is a 503 while the latest heartbeat is a few seconds old.
        soon().untilAsserted(() -> assertThatExceptionOfType(RefusedException.class)
                .isThrownBy(() -> site.hold(through, actor))
                .returns(status, RefusedException::status));
    }
}
