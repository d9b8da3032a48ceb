package io.sluice.bridge.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The connection that holds the bridge's advisory lock, and over which it looks after its slot. The server ends it when
 * it falls silent, so that a frozen instance makes way for the standby. Safe for any thread.
 */
public final class Control {
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final String CATALOG = """
            SELECT coalesce((
                SELECT concat_ws(' ', p.oid, p.xmin,
                    (SELECT string_agg(r.oid::text, ',' ORDER BY r.oid) FROM pg_publication_rel r
                        WHERE r.prpubid = p.oid AND r.prrelid IN (a.oid, b.oid)),
                    (SELECT count(*) FROM pg_publication_tables t
                        WHERE t.pubname = p.pubname AND t.schemaname = ? AND t.tablename IN (a.relname, b.relname)),
                    a.oid, a.relpersistence, b.oid, b.relpersistence)
                FROM pg_publication p, pg_class a, pg_class b
                WHERE p.pubname = ? AND a.oid = to_regclass(?) AND b.oid = to_regclass(?)), '')""";
    private static final String SLOT = """
            SELECT confirmed_flush_lsn - '0/0', coalesce(pg_current_wal_lsn() - restart_lsn, 0), active
            FROM pg_replication_slots
            WHERE slot_name = ? AND database = current_database() AND wal_status <> 'lost'
                AND confirmed_flush_lsn IS NOT NULL AND to_jsonb(pg_replication_slots) ->> 'invalidation_reason' IS NULL""";

    /**
     * A slot that can still be read.
     *
     * @param confirmed the WAL position before which it has let go of every transaction
     */
    public record Slot(long confirmed, long retainedBytes, boolean inUse) {}

    private final Sql sql;
    private final DatabaseSettings settings;

    private Control(Sql sql, DatabaseSettings settings) {
        this.sql = sql;
        this.settings = settings;
    }

    public static Control open(Database database) throws SQLException {
        Sql sql = database.connect();
        // A signal has to reach the disk to be decoded, but need not wait for a replica.
        sql.execute("SET synchronous_commit = local");
        return new Control(sql, database.settings());
    }

    /** From now on the connection, and any lock with it, lasts only while it is used every few seconds. */
    public synchronized void expireWhenSilent() throws SQLException {
        sql.execute("SET idle_session_timeout = '15s'");
    }

    /** Whether this is now the one instance that may use the slot. */
    public synchronized boolean tryLock(String name) throws SQLException {
        return sql.holds("SELECT pg_try_advisory_lock(?)", lockKey(name));
    }

    /** Like {@link #tryLock}, but gives the server a moment to notice that the holder has just stopped. */
    public synchronized boolean awaitLock(String name) throws SQLException {
        try {
            sql.execute("SET lock_timeout = '500ms'; SELECT pg_advisory_lock(" + lockKey(name) + ")");
            return true;
        } catch (SQLException e) {
            if (LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    /** Writes to the WAL, after every transaction that has committed so far. */
    public synchronized void signal(String content) throws SQLException {
        sql.text("SELECT pg_logical_emit_message(true, ?::text, ?::text)", settings.slot(), content);
    }

    /** Changes whenever the publication or a table is altered or replaced in a way that could hide a row's change. */
    public synchronized String catalog() throws SQLException {
        return sql.text(
                CATALOG,
                settings.schema(),
                settings.slot(),
                settings.name(Table.ACTORS),
                settings.name(Table.POLICIES));
    }

    /** A WAL position past every transaction that has committed so far. */
    public synchronized long walEnd() throws SQLException {
        return Long.parseLong(sql.text("SELECT pg_current_wal_insert_lsn() - '0/0'"));
    }

    /** Returns null if the slot is missing, unfinished or invalidated. */
    public synchronized @Nullable Slot slot() throws SQLException {
        return sql.first(SLOT, row -> new Slot(row.getLong(1), row.getLong(2), row.getBoolean(3)), settings.slot());
    }

    /** Ends the stream of an instance that has lost the lock. Needs the lock. */
    public synchronized void freeSlot() throws SQLException {
        sql.holds(
                "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots"
                        + " WHERE slot_name = ? AND database = current_database() AND active",
                settings.slot());
    }

    /** Needs the lock. */
    public synchronized void dropSlot() throws SQLException {
        freeSlot();
        sql.all(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                        + " WHERE slot_name = ? AND database = current_database()",
                row -> true,
                settings.slot());
    }

    private static long lockKey(String name) {
        return Hashing.sha256().hashString(name, UTF_8).asLong();
    }
}
