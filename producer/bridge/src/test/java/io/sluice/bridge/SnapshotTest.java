package io.sluice.bridge;

import static io.sluice.bridge.Pipeline.soon;
import static io.sluice.bridge.plan.Rows.allow;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_SUSPENDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.testing.TestPostgres;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SnapshotTest extends SiteFixture {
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
        List<ActorName> idle = site.names("idle", 2100);
        site.substrate.createActors(idle, ACTOR_STATE_SUSPENDED, allow("a.test"));
        ActorName agent = site.create("agent", "a.test");
        Bridge bridge = site.launch(site.config());
        soon().until(() ->
                site.sql("SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = '$slot'") != null);
        ActorName woken = idle.getLast();
        site.substrate.setState(woken, ACTOR_STATE_RUNNING);
        soon().until(bridge::isReady);

        site.awaitRules(woken, allow("a.test"));
        assertThat(pipeline.keysUntilLatestOf(agent))
                .filteredOn(key -> key.startsWith(site.source + "/"))
                .startsWith(agent.toString());
        assertThat(site.count("snapshots")).isEqualTo(1);
    }

    @Test
    void aTransactionTooLargeToHoldOrANewKeyLeadsToASnapshot() throws SQLException {
        ActorName agent = site.create("agent", "a.test");
        site.create("other", "a.test");
        site.substrate.deletePolicy(site.name("other"));
        site.start();

        site.sql("UPDATE substrate.actor_egress_policies SET actor_name = 'other'");
        site.awaitRules(site.name("other"), allow("a.test"));
        site.awaitRules(agent, List.of());

        site.sql("DO $$ BEGIN FOR i IN 1..33 LOOP UPDATE substrate.actor_egress_policies"
                + " SET proto = convert_to(repeat('x', 1048576 + i), 'UTF8'); END LOOP; END $$");
        site.awaitRules(site.name("other"), List.of());
        assertThat(site.count("snapshots")).isEqualTo(3);
    }

    @Test
    void aWalThatIsNotTheOneThatWasReadLeadsToASnapshot() throws SQLException {
        Bridge bridge = site.start();
        site.saveSlot();
        site.awaitRules(site.create("first", "a.test"), allow("a.test"));
        bridge.close();
        site.rewindSlot();
        // As after a restore, the checkpoint is within the WAL but names no transaction of it.
        ActorName skipped = site.create("skipped", "a.test");
        long position = Long.parseLong(site.sql("SELECT pg_current_wal_lsn() - '0/0'"));
        try (LogWriter log = new LogWriter(site.config())) {
            log.declare(true, log.found().at(position));
        }

        site.start();

        site.awaitRules(skipped, allow("a.test"));
        assertThat(site.count("snapshots")).isEqualTo(2);
    }

    @Test
    void afterAnInvalidatedSlotNoHeartbeatComesBeforeTheRevocations() throws Exception {
        try (TestPostgres server = TestPostgres.start(Map.of("max_slot_wal_keep_size", "1MB"));
                Site small = new Site(pipeline, server)) {
            ActorName gone = small.create("gone", "a.test");
            small.start().close();
            small.awaitIdleSlot();
            small.substrate.deleteActor(gone);
            soon().until(() -> {
                small.sql("SELECT pg_logical_emit_message(true, 'filler', ''), pg_switch_wal(); CHECKPOINT");
                return small.sql("SELECT wal_status FROM pg_replication_slots").equals("lost");
            });

            small.start();

            small.awaitDeleted(gone);
            List<String> keys = pipeline.keysUntilLatestOf(gone);
            int declared = keys.lastIndexOf("~source/" + small.source);
            assertThat(keys.subList(declared, keys.lastIndexOf(gone.toString())))
                    .doesNotContain("~heartbeat/" + small.source);
        }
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
}
