package io.sluice.bridge.postgres;

import com.google.common.base.Strings;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import io.sluice.bridge.plan.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** Reads Actors together with their policies, over a connection of its own. Confined to one thread. */
public final class Tables implements AutoCloseable {
    /** The most names that are read or published at once, which keeps each Kafka transaction short. */
    public static final int PAGE_NAMES = 2000;

    /** The same limit for large rows. */
    public static final int PAGE_BYTES = 4 << 20;

    private final Sql sql;
    private final String actors;
    private final String select;

    private Tables(Database database) throws SQLException {
        sql = database.connect();
        DatabaseSettings settings = database.settings();
        actors = settings.name(Table.ACTORS);
        select = "SELECT a.atespace, a.name, a.uid, a.version, a.proto, p.uid, p.version, p.proto, p.atespace FROM "
                + actors + " a LEFT JOIN " + settings.name(Table.POLICIES)
                + " p ON p.atespace = a.atespace AND p.actor_name = a.name";
        // A hidden row would pass for a deleted Actor, so row security has to be an error.
        sql.execute("SET row_security = off; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0;"
                + " SET jit = off; SET plan_cache_mode = force_generic_plan");
        sql.connection().setReadOnly(true);
        sql.connection().setAutoCommit(false);
    }

    /** Each query sees what has committed by its start. */
    public static Tables current(Database database) throws SQLException {
        Tables tables = new Tables(database);
        tables.sql.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return tables;
    }

    static Tables asOf(Database database, String snapshot) throws SQLException {
        Tables tables = new Tables(database);
        tables.sql.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        tables.sql.execute("SET TRANSACTION SNAPSHOT '" + snapshot + "'");
        tables.requireUnrewritten(database.settings());
        return tables;
    }

    public long count() throws SQLException {
        return Long.parseLong(sql.text("SELECT count(*) FROM " + actors));
    }

    /** The rows of each name, which are {@link Change#ABSENT} for one that has no Actor. */
    public Map<ActorName, Change> read(Collection<ActorName> names) throws SQLException {
        Map<ActorName, Change> found = new LinkedHashMap<>();
        names.forEach(name -> found.put(name, Change.ABSENT));
        if (!names.isEmpty()) {
            // The offset keeps the planner from trading one index look-up for each name for a scan of the table.
            sql.all(
                            "SELECT r.* FROM unnest(?::text[], ?::text[]) n (atespace, name), LATERAL (" + select
                                    + " WHERE a.atespace = n.atespace AND a.name = n.name OFFSET 0) r",
                            row -> Map.entry(new ActorName(row.getString(1), row.getString(2)), rows(row)),
                            names.stream().map(ActorName::atespace).toArray(String[]::new),
                            names.stream().map(ActorName::name).toArray(String[]::new))
                    .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        }
        return found;
    }

    /** Goes through the Actors whose {@code proto} passes a test. Other reads may come between its pages. */
    public Scan scan(Predicate<ByteString> wanted) throws SQLException {
        PreparedStatement statement = sql.connection().prepareStatement(select);
        statement.setFetchSize(500);
        // Asks for binary values from the first execution on.
        statement.unwrap(PGStatement.class).setPrepareThreshold(-1);
        statement.closeOnCompletion();
        return new Scan(statement.executeQuery(), wanted);
    }

    @Override
    public void close() throws SQLException {
        sql.close();
    }

    /** To an older snapshot, a table that has been truncated or rewritten looks empty, and a deletion is final. */
    private void requireUnrewritten(DatabaseSettings settings) throws SQLException {
        String policies = settings.name(Table.POLICIES);
        sql.execute("LOCK TABLE " + actors + ", " + policies + " IN ACCESS SHARE MODE");
        // The catalog's row is as of the snapshot, and the function's answer as of now.
        if (sql.holds(
                "SELECT bool_or(relfilenode <> pg_relation_filenode(oid)) IS TRUE FROM pg_class"
                        + " WHERE oid IN (to_regclass(?), to_regclass(?))",
                actors,
                policies)) {
            close();
            throw new SQLException("a table was rewritten as its snapshot began");
        }
    }

    private static Change rows(ResultSet row) throws SQLException {
        return Change.whole(row(row, 3), row.getString(9) == null ? null : row(row, 6));
    }

    private static Row row(ResultSet row, int first) throws SQLException {
        return new Row(Strings.nullToEmpty(row.getString(first)), row.getLong(first + 1), proto(row, first + 2));
    }

    private static ByteString proto(ResultSet row, int column) throws SQLException {
        byte[] proto = row.getBytes(column);
        return proto == null ? ByteString.EMPTY : UnsafeByteOperations.unsafeWrap(proto);
    }

    /** A cursor over the tables. */
    public static final class Scan implements AutoCloseable {
        // A long run of unwanted rows still lets the caller do its other work.
        private static final int MAX_ROWS_PER_PAGE = 10 * PAGE_NAMES;

        private final ResultSet cursor;
        private final Predicate<ByteString> wanted;
        private boolean exhausted;

        private Scan(ResultSet cursor, Predicate<ByteString> wanted) {
            this.cursor = cursor;
            this.wanted = wanted;
        }

        /** The next page, which may be empty, or null after the last. */
        public @Nullable Map<ActorName, Change> next() throws SQLException {
            if (exhausted) {
                return null;
            }
            Map<ActorName, Change> page = new LinkedHashMap<>();
            long bytes = 0;
            for (int seen = 0; seen < MAX_ROWS_PER_PAGE && page.size() < PAGE_NAMES && bytes < PAGE_BYTES; seen++) {
                if (!cursor.next()) {
                    exhausted = true;
                    break;
                }
                ActorName name =
                        wanted.test(proto(cursor, 5)) ? Table.key(cursor.getString(1), cursor.getString(2)) : null;
                if (name != null) {
                    Change rows = rows(cursor);
                    page.put(name, rows);
                    bytes += rows.bytes();
                }
            }
            return page;
        }

        @Override
        public void close() throws SQLException {
            cursor.close();
        }
    }
}
