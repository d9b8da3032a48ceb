package io.sluice.bridge.postgres;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;

/** A replication connection, which may first make the slot and then streams from it. */
public final class Replication implements AutoCloseable {
    /**
     * A new slot.
     *
     * @param start the WAL position from which it streams
     * @param tables the tables as they were at exactly that position
     */
    public record NewSlot(long start, Tables tables) {}

    private record Export(long start, String snapshot) {}

    private final Database database;
    private final Sql sql;

    public Replication(Database database) throws SQLException {
        this.database = database;
        sql = database.connectForReplication();
        // Soon enough to reconnect before gateways go stale, whatever the role's own settings.
        sql.execute("SET wal_sender_timeout = '20s'; SET statement_timeout = 0; SET lock_timeout = 0");
    }

    /** Tells these tables from those of any other cluster, database or schema. Physical replicas share it. */
    public String identity() throws SQLException {
        String found = sql.first("IDENTIFY_SYSTEM", row -> row.getString("systemid") + "/" + row.getString("dbname"));
        return found + "/" + database.settings().schema();
    }

    public long timeline() throws SQLException {
        return requireNonNull(sql.first("IDENTIFY_SYSTEM", row -> row.getLong("timeline")));
    }

    /** Blocks until every transaction that is writing now has ended. */
    public NewSlot createSlot() throws SQLException {
        Export export = requireNonNull(sql.first(
                "CREATE_REPLICATION_SLOT \"" + database.settings().slot() + "\" LOGICAL pgoutput EXPORT_SNAPSHOT",
                row -> new Export(
                        LogSequenceNumber.valueOf(row.getString("consistent_point"))
                                .asLong(),
                        row.getString("snapshot_name"))));
        // The export lasts only until this connection's next command.
        return new NewSlot(export.start(), Tables.asOf(database, export.snapshot()));
    }

    /** Streams every transaction that the slot has not confirmed. */
    public WalReader stream() throws SQLException {
        DatabaseSettings settings = database.settings();
        return WalReader.start(
                sql.connection()
                        .unwrap(PGConnection.class)
                        .getReplicationAPI()
                        .replicationStream()
                        .logical()
                        .withSlotName('"' + settings.slot() + '"')
                        .withSlotOption("proto_version", 1)
                        .withSlotOption("publication_names", settings.publication())
                        .withSlotOption("binary", true)
                        .withSlotOption("messages", true)
                        .withStatusInterval(10, TimeUnit.SECONDS)
                        // Otherwise the driver confirms positions of its own accord, past the checkpoint.
                        .withAutomaticFlush(false)
                        .start(),
                new PgOutput(settings.schema(), settings.slot()));
    }

    /** Cuts the connection, since an orderly close would wait for the reader's thread to get a message. */
    @Override
    public void close() throws SQLException {
        sql.connection().abort(Runnable::run);
    }
}
