package io.sluice.bridge;

import static io.sluice.bridge.Pipeline.soon;
import static io.sluice.bridge.plan.Rows.allow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.DocumentChange;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.publisher.Publisher;
import io.sluice.testing.TestPostgres;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class OperatingTest extends SiteFixture {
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
}
