package io.sluice.bridge;

import static io.sluice.bridge.Pipeline.soon;
import static io.sluice.bridge.plan.Rows.allow;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_SUSPENDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.DocumentChange;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.publisher.Publisher;
import io.sluice.testing.TestPostgres;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Against a real PostgreSQL, broker and resolver. The tests mostly wait, so they run side by side. */
@Timeout(60)
@Execution(ExecutionMode.CONCURRENT)
class BridgeTest {
    private static Pipeline pipeline;

    private Site site;

    @BeforeAll
    static void startPipeline(@TempDir Path dir) {
        CompletableFuture<TestPostgres> postgres = CompletableFuture.supplyAsync(TestPostgres::shared);
        pipeline = new Pipeline(dir);
        postgres.join();
    }

    @AfterAll
    static void stopPipeline() {
        pipeline.close();
    }

    @BeforeEach
    void openSite() throws SQLException {
        site = new Site(pipeline);
    }

    @AfterEach
    void closeSite() throws SQLException {
        site.close();
    }

    @Test
    void aCommittedTransactionIsOneMutationForEachActorAndARolledBackOneIsNone() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start();
        site.awaitRules(agent, allow("a.test"));

        site.connection.setAutoCommit(false);
        site.substrate.putPolicy(agent, allow("never.test"));
        site.connection.rollback();
        site.substrate.putPolicy(agent, allow("briefly.test"));
        site.substrate.deleteActor(agent);
        String namesake = site.substrate.createActor(agent, ACTOR_STATE_SUSPENDED);
        site.substrate.setState(agent, ACTOR_STATE_RUNNING);
        site.connection.commit();

        soon().until(() -> site.served(agent).getUid().equals(namesake));
        assertThat(site.served(agent).getLifecycle().getState()).isEqualTo("RUNNING");
        assertThat(site.served(agent).getDocumentsList()).isEmpty();
        assertThat(pipeline.keysUntilLatestOf(agent))
                .filteredOn(agent.toString()::equals)
                .hasSize(2);
    }

    @Test
    void aStandbyCarriesOnWhereTheActiveInstanceStopped() throws SQLException {
        Bridge first = site.start();
        Bridge second = site.start();
        ActorName agent = site.create("agent", "a.test");
        site.awaitRules(agent, allow("a.test"));
        assertThat(first.isActive()).isTrue();
        assertThat(second.isActive()).isFalse();

        first.close();
        site.substrate.putPolicy(agent, allow("b.test"));

        site.awaitRules(agent, allow("b.test"));
        assertThat(first.terminated()).isCompleted();
        assertThat(second.isActive()).isTrue();
        assertThat(site.count("snapshots")).isEqualTo(1);
    }

    @Test
    void whatTheSlotSendsAgainIsNotPublishedAgainAndNeverReachesANamesake() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        Bridge bridge = site.start();
        site.sql("SELECT pg_copy_logical_replication_slot('$slot', '$slot_old')");
        site.substrate.putPolicy(agent, allow("predecessor.test"));
        site.substrate.deleteActor(agent);
        String namesake = site.substrate.createActor(agent, ACTOR_STATE_RUNNING);
        soon().until(() -> site.served(agent).getUid().equals(namesake));
        long position = site.served(agent).getPosition();
        bridge.close();
        site.awaitIdleSlot();
        site.sql("SELECT pg_drop_replication_slot('$slot')");
        site.sql("SELECT pg_copy_logical_replication_slot('$slot_old', '$slot')");

        site.start();

        assertThat(site.differences()).isEmpty();
        assertThat(site.served(agent).getPosition()).isEqualTo(position);
        assertThat(site.count("snapshots")).isEqualTo(1);
    }

    @Test
    void afterALostSlotWhatVanishedIsRevokedAndTheRestIsLeftAlone() throws SQLException {
        ActorName kept = site.create("kept", "a.test");
        ActorName gone = site.create("gone", "a.test");
        ActorName idle = site.name("idle");
        site.substrate.createActor(idle, ACTOR_STATE_SUSPENDED);
        site.start().close();
        site.awaitRules(kept, allow("a.test"));
        long position = site.served(kept).getPosition();
        site.awaitIdleSlot();
        site.substrate.deleteActor(gone);
        site.substrate.deleteActor(idle);
        // Somebody has even made a new one of the same name.
        site.sql("SELECT pg_drop_replication_slot('$slot')");
        site.sql("SELECT pg_create_logical_replication_slot('$slot', 'pgoutput')");

        site.start();

        site.awaitDeleted(gone);
        site.awaitDeleted(idle);
        assertThat(site.served(kept).getPosition()).isEqualTo(position);
    }

    @Test
    void aSnapshotPutsRunningActorsFirstAndLosesNoChangeMadeMeanwhile() throws SQLException {
        List<ActorName> idle = names("idle", 2100);
        site.substrate.createActors(idle, ACTOR_STATE_SUSPENDED, allow("a.test"));
        ActorName agent = site.create("agent", "a.test");
        Bridge bridge = site.launch(site.config());
        soon().until(() ->
                site.sql("SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = '$slot'") != null);
        ActorName woken = idle.get(idle.size() - 1);
        site.substrate.setState(woken, ACTOR_STATE_RUNNING);
        soon().until(bridge::isReady);

        site.awaitRules(woken, allow("a.test"));
        assertThat(pipeline.keysUntilLatestOf(agent))
                .filteredOn(key -> key.startsWith(site.source + "/"))
                .startsWith(agent.toString());

        // Too many Actors for one Kafka transaction.
        site.sql("DELETE FROM substrate.actor_egress_policies");
        assertThat(site.differences()).isEmpty();
        assertThat(site.served(woken).getEffectiveRulesList()).isEmpty();
        assertThat(site.count("snapshots")).isEqualTo(1);
    }

    @Test
    void anUpdateThatLeavesALargePolicyAloneKeepsItsRulesAndABadRowStopsNothing() throws SQLException {
        List<EgressRule> large = IntStream.range(0, 250)
                .mapToObj(i -> allow(UUID.randomUUID() + ".test").get(0))
                .toList();
        ActorName agent = site.create("agent", "a.test");
        site.start();
        site.substrate.putPolicy(agent, large);
        site.sql("INSERT INTO substrate.actors VALUES ('Not a label', 'x', 'u', 1, '')");
        site.sql("UPDATE substrate.actor_egress_policies SET version = 7");

        soon().until(() -> site.served(agent).getDocumentsList().stream().anyMatch(d -> d.getVersion() == 7));
        assertThat(site.served(agent).getEffectiveRulesList()).isEqualTo(large);

        site.sql("UPDATE substrate.actor_egress_policies SET proto = '\\xffff'");
        site.awaitRules(agent, List.of());
        assertThat(site.count("faults")).isEqualTo(1);
    }

    @Test
    void truncatingRevokes() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start();
        site.awaitRules(agent, allow("a.test"));

        site.sql("TRUNCATE substrate.actors CASCADE");

        site.awaitDeleted(agent);
    }

    @Test
    void aChangeThatThePublicationMissedIsFound() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start();

        site.sql("ALTER PUBLICATION $slot DROP TABLE substrate.actor_egress_policies");
        site.substrate.putPolicy(agent, allow("b.test"));
        site.sql("ALTER PUBLICATION $slot ADD TABLE substrate.actor_egress_policies");

        site.awaitRules(agent, allow("b.test"));
    }

    @Test
    void itCarriesOnAfterLosingItsConnectionsOrBeingFenced() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        Bridge bridge = site.start();

        site.sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity"
                + " WHERE datname = current_database() AND application_name = 'sluice-bridge'");
        site.substrate.putPolicy(agent, allow("b.test"));
        site.awaitRules(agent, allow("b.test"));
        new LogWriter(site.config()).close();
        site.substrate.putPolicy(agent, allow("c.test"));

        site.awaitRules(agent, allow("c.test"));
        assertThat(bridge.terminated()).isNotDone();
        assertThat(site.count("failures")).isGreaterThanOrEqualTo(2);
        assertThat(site.count("snapshots")).isEqualTo(1);
    }

    @Test
    void theSlotKeepsMovingOnAQuietDatabase() throws SQLException {
        site.start();
        site.sql("CREATE TABLE unrelated AS SELECT generate_series(1, 1000)");
        String written = site.sql("SELECT pg_current_wal_lsn()");

        soon().until(() -> site.sql("SELECT 1 FROM pg_replication_slots WHERE slot_name = '$slot'"
                        + " AND confirmed_flush_lsn >= '" + written + "'")
                != null);
        assertThat(site.meters.get("sluice.bridge.wal.retained").gauge().value())
                .isPositive();
    }

    @Test
    void verifyFindsAnotherProducersWriteAndAResnapshotBesideTheActiveInstanceMendsIt() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start();
        site.awaitRules(agent, allow("a.test"));
        addForeignDocument(agent);

        assertThat(site.differences())
                .contains(agent + ": Sluice serves the document extra, which is not from the database");

        Bridge second = site.launch(site.config(site.url, true));
        site.awaitRules(agent, allow("a.test"));
        assertThat(second.isActive()).isFalse();
    }

    @Test
    void aPolicyIsRevokedEvenAfterAnotherProducerWroteToItsActor() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start();
        site.awaitRules(agent, allow("a.test"));
        addForeignDocument(agent);

        site.substrate.deletePolicy(agent);

        site.awaitRules(agent, List.of());
    }

    @Test
    void verifyIgnoresChangesInFlight() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start();

        CompletableFuture<List<String>> found = CompletableFuture.supplyAsync(site::differences);
        soon().until(() -> {
            site.substrate.putPolicy(agent, allow(UUID.randomUUID() + ".test"));
            return found.isDone();
        });

        assertThat(found.join()).isEmpty();
    }

    @Test
    void retiringWaitsForTheBridgeToStopAndThenDropsTheSlotAndTheDeclaration() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        Bridge bridge = site.start();
        site.awaitRules(agent, allow("a.test"));
        assertThatThrownBy(() -> Bridge.retire(site.config()))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("is active");
        assertThat(pipeline.describe(agent).getDeclaredSourcesList()).contains(site.source);
        bridge.close();

        Bridge.retire(site.config());

        soon().until(() -> !pipeline.describe(agent).getDeclaredSourcesList().contains(site.source));
        assertThat(site.sql("SELECT 1 FROM pg_replication_slots WHERE slot_name = '$slot'"))
                .isNull();
        site.substrate.deleteActor(agent);
        assertThat(site.differences()).first().asString().contains("the database has no Actor");
    }

    @Test
    void anotherDatabaseIsRefusedBeforeItCanDeleteAnything() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.start().close();
        site.awaitIdleSlot();
        site.sql("SELECT pg_drop_replication_slot('$slot')");
        String empty = TestPostgres.shared().newDatabase();

        assertThat(site.launch(site.config(empty, false)).terminated())
                .failsWithin(Duration.ofSeconds(25))
                .withThrowableThat()
                .withMessageContaining("--resnapshot");
        site.awaitRules(agent, allow("a.test"));

        site.launch(site.config(empty, true));
        site.awaitDeleted(agent);
    }

    @Test
    void theSqlThatTheChecksNameMakesABareRoleWork() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.sql("CREATE ROLE " + site.source + " LOGIN PASSWORD 'p&ss'");
        site.sql("ALTER TABLE substrate.actor_egress_policies REPLICA IDENTITY NOTHING");
        site.sql("ALTER TABLE substrate.actors ENABLE ROW LEVEL SECURITY");
        BridgeConfig bare =
                site.config(site.url.replace("user=postgres", "password=p%26ss&user=" + site.source), false);

        mend(bare, "REPLICATION", "USAGE", "SELECT", "BYPASSRLS", "SELECT", "IDENTITY FULL", "CREATE PUBLICATION");
        site.sql("DROP PUBLICATION $slot");
        mend(bare, "may not create it");
        site.sql("ALTER PUBLICATION $slot SET (publish = 'insert, update')");
        site.sql("ALTER PUBLICATION $slot DROP TABLE substrate.actors");
        mend(bare, "leaves out an operation", "SET TABLE");

        site.launch(bare);
        site.awaitRules(agent, allow("a.test"));
        site.substrate.deletePolicy(agent);
        site.awaitRules(agent, List.of());
    }

    @Test
    void aMissingTableOrColumnIsNamedAndNothingIsPublished() throws SQLException {
        site.sql("DROP TABLE substrate.actor_egress_policies; ALTER TABLE substrate.actors DROP COLUMN uid");

        assertThatThrownBy(() -> site.launch(site.config()))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("actors has no column uid")
                .hasMessageContaining("no ordinary table \"substrate\".actor_egress_policies");
        assertThat(site.sql("SELECT 1 FROM pg_publication")).isNull();
    }

    private void mend(BridgeConfig config, String... expected) throws SQLException {
        List<String> problems = catchThrowableOfType(SetupException.class, () -> site.launch(config))
                .problems();
        assertThat(problems).hasSameSizeAs(expected);
        for (int i = 0; i < expected.length; i++) {
            String problem = problems.get(i);
            assertThat(problem).contains(expected[i]);
            site.sql(problem.substring(problem.indexOf("run: ") + "run: ".length()));
        }
    }

    private void addForeignDocument(ActorName name) {
        Instant now = Instant.now();
        try (Publisher publisher = Publisher.open(pipeline.kafka)) {
            publisher
                    .publish(new Mutation(
                            new ActorIdentity(name, new Uid(site.served(name).getUid())),
                            now,
                            null,
                            List.of(DocumentChange.put("extra", Uid.random(), now, 1, allow("extra.test"))),
                            new Provenance("other", "", now)))
                    .join();
        }
        soon().until(() -> site.served(name).getEffectiveRulesCount() == 2);
    }

    private List<ActorName> names(String stem, int count) {
        return IntStream.range(0, count).mapToObj(i -> site.name(stem + i)).toList();
    }
}
