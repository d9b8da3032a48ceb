package io.sluice.bridge.postgres;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.TestPostgres;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class TablesTest {
    @Test
    void aTableThatWasReloadedSinceTheSnapshotIsNotTakenForEmpty() throws SQLException {
        String url = TestPostgres.shared().newDatabase();
        try (Database database = new Database(new DatabaseSettings(DatabaseUrl.parse(url), "substrate", "unused"))) {
            Sql exporter = database.connect();
            exporter.connection().setAutoCommit(false);
            String snapshot = exporter.text("SELECT pg_export_snapshot()");
            Tables.asOf(database, snapshot).close();

            database.connect().execute("TRUNCATE substrate.actor_egress_policies");

            assertThatThrownBy(() -> Tables.asOf(database, snapshot)).hasMessageContaining("rewritten");
        }
    }
}
