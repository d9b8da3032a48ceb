package io.sluice.bridge;

import static io.sluice.bridge.Pipeline.soon;
import static io.sluice.bridge.plan.Rows.allow;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_SUSPENDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.EgressRule;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamingTest extends SiteFixture {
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
        site.saveSlot();
        site.substrate.putPolicy(agent, allow("predecessor.test"));
        site.substrate.deleteActor(agent);
        String namesake = site.substrate.createActor(agent, ACTOR_STATE_RUNNING);
        soon().until(() -> site.served(agent).getUid().equals(namesake));
        long position = site.served(agent).getPosition();
        bridge.close();
        site.rewindSlot();

        site.start();

        assertThat(site.differences()).isEmpty();
        assertThat(site.served(agent).getPosition()).isEqualTo(position);
        assertThat(site.count("snapshots")).isEqualTo(1);
    }

    @Test
    void aLargeTransactionThatIsCutShortIsFinishedAndGivesNoNamesakeAPolicy() throws SQLException {
        List<ActorName> names = site.names("agent", 2001);
        ActorName first = names.getFirst();
        ActorName last = names.get(2000);
        site.create(first.name(), "predecessor.test");
        Bridge bridge = site.start();
        site.relay.fails = request -> request.getNamesList().contains(last.toString());

        site.connection.setAutoCommit(false);
        site.substrate.putPolicy(first, allow("predecessor2.test"));
        site.substrate.deleteActor(first);
        String namesake = site.substrate.createActor(first, ACTOR_STATE_RUNNING);
        site.substrate.createActors(names.subList(1, names.size()), ACTOR_STATE_RUNNING, allow("a.test"));
        site.connection.commit();
        soon().until(() -> site.count("failures") > 0);
        soon().until(() -> site.served(first).getUid().equals(namesake));
        assertThat(site.served(last).getUid()).isEmpty();
        site.relay.fails = request -> false;

        site.awaitRules(last, allow("a.test"));
        assertThat(site.served(first).getDocumentsList()).isEmpty();
        soon().untilAsserted(() -> assertThat(site.count("mutations")).isEqualTo(1 + names.size()));
        assertThat(bridge.terminated()).isNotDone();
    }

    @Test
    void anUpdateThatLeavesALargePolicyAloneKeepsItsRulesAndABadRowStopsNothing() throws SQLException {
        List<EgressRule> large = IntStream.range(0, 250)
                .mapToObj(i -> allow(UUID.randomUUID() + ".test").getFirst())
                .toList();
        ActorName agent = site.create("agent", "a.test");
        site.start();
        site.substrate.putPolicy(agent, large);
        site.sql("INSERT INTO substrate.actors VALUES ('Not a label', 'x', 'u', 1, ''), ('', '', 'v', 1, '')");
        site.sql("DELETE FROM substrate.actors WHERE name = ''");
        site.sql("UPDATE substrate.actor_egress_policies SET version = 7");

        soon().until(() -> site.served(agent).getDocumentsList().stream().anyMatch(d -> d.getVersion() == 7));
        assertThat(site.served(agent).getEffectiveRulesList()).isEqualTo(large);

        site.sql("UPDATE substrate.actor_egress_policies SET proto = '\\xffff'");
        site.awaitRules(agent, List.of());
        assertThat(site.count("faults")).isEqualTo(1);
        assertThat(site.count("snapshots")).isEqualTo(1);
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
}
