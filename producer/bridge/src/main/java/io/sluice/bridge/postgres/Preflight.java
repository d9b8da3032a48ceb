package io.sluice.bridge.postgres;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds what keeps the bridge from seeing every change. Each problem is one line, with the SQL that mends it. */
public final class Preflight {
    // The first version whose pgoutput sends logical messages and binary values.
    private static final int MIN_VERSION = 14;
    private static final String OPERATIONS = "publish = 'insert, update, delete, truncate'";
    private static final String FIND_TABLE = """
            SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ? AND c.relkind = 'r'""";
    private static final String IDENTITY_HOLDS_KEY = """
            SELECT c.relreplident = 'f' OR 2 = (
                SELECT count(*) FROM pg_index i
                JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY (i.indkey)
                WHERE i.indrelid = c.oid AND i.indimmediate AND a.attname IN ('atespace', ?)
                    AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END)
            FROM pg_class c WHERE c.oid = ?::oid""";
    // Read as JSON, because PostgreSQL 14 has neither row filters nor column lists.
    private static final String PUBLISHES_WHOLE_TABLE = """
            SELECT to_jsonb(t) ->> 'rowfilter' IS NULL AND coalesce(to_jsonb(t) -> 'attnames' @> to_jsonb(?::text[]), true)
            FROM pg_publication_tables t WHERE pubname = ? AND schemaname = ? AND tablename = ?""";

    private final Sql sql;
    private final DatabaseSettings settings;
    private final String role;
    private final List<String> problems = new ArrayList<>();

    private Preflight(Sql sql, DatabaseSettings settings) throws SQLException {
        this.sql = sql;
        this.settings = settings;
        role = sql.text("SELECT quote_ident(current_user)");
    }

    /** What keeps the bridge from replicating. Creates the publication if nothing does and the role may. */
    public static List<String> forReplicating(Database database) throws SQLException {
        try (Sql sql = database.connect()) {
            Preflight checks = new Preflight(sql, database.settings());
            checks.server();
            if (checks.tables(true)) {
                checks.publication();
            }
            return checks.problems;
        }
    }

    /** What keeps the bridge from reading the tables. Changes nothing. */
    public static List<String> forReading(Database database) throws SQLException {
        try (Sql sql = database.connect()) {
            Preflight checks = new Preflight(sql, database.settings());
            checks.tables(false);
            return checks.problems;
        }
    }

    /** What does not stop the bridge, but could hurt the database. */
    public static List<String> warnings(Database database) throws SQLException {
        try (Sql sql = database.connect()) {
            return sql.holds("SELECT current_setting('max_slot_wal_keep_size') = '-1'")
                    ? List.of("max_slot_wal_keep_size sets no limit, so a stopped bridge would fill the database's"
                            + " disk; run: ALTER SYSTEM SET max_slot_wal_keep_size = '10GB'; SELECT pg_reload_conf();")
                    : List.of();
        }
    }

    private void server() throws SQLException {
        int version = sql.connection().getMetaData().getDatabaseMajorVersion();
        if (version < MIN_VERSION) {
            problems.add("PostgreSQL " + version + " is too old; upgrade to " + MIN_VERSION + " or later");
        }
        if (sql.holds("SELECT pg_is_in_recovery()")) {
            problems.add("the server is a replica; connect to the primary");
        }
        String level = sql.text("SHOW wal_level");
        if (!level.equals("logical")) {
            problems.add("wal_level is " + level + "; restart PostgreSQL after: ALTER SYSTEM SET wal_level = logical;");
        }
        // Amazon RDS grants the right through a role of its own.
        if (!sql.holds("""
                SELECT rolname = current_user AND (rolreplication OR rolsuper)
                    OR rolname = 'rds_replication' AND pg_has_role(oid, 'member') FROM pg_roles""")) {
            problem("role " + role + " may not replicate", "ALTER ROLE " + role + " REPLICATION");
        }
        int slots = Integer.parseInt(sql.text("SHOW max_replication_slots"));
        if (sql.holds("SELECT count(*) >= ? FROM pg_replication_slots WHERE slot_name <> ?", slots, settings.slot())) {
            problems.add("no replication slot is free; restart PostgreSQL after: ALTER SYSTEM SET"
                    + " max_replication_slots = " + (slots + 10) + ";");
        }
        if (sql.holds(
                "SELECT database IS DISTINCT FROM current_database() OR plugin <> 'pgoutput'"
                        + " FROM pg_replication_slots WHERE slot_name = ?",
                settings.slot())) {
            problem(
                    "slot " + settings.slot() + " belongs to another database or program; choose another source or,"
                            + " if nothing uses the slot",
                    "SELECT pg_drop_replication_slot('" + settings.slot() + "')");
        }
    }

    /** Returns whether both tables exist. */
    private boolean tables(boolean replicating) throws SQLException {
        if (sql.holds(
                "SELECT NOT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = ?",
                settings.schema())) {
            problem(
                    "role " + role + " may not use schema " + settings.schema(),
                    "GRANT USAGE ON SCHEMA \"" + settings.schema() + "\" TO " + role);
        }
        boolean all = true;
        for (Table table : Table.values()) {
            Long oid = sql.first(FIND_TABLE, row -> row.getLong(1), settings.schema(), table.relation);
            if (oid == null) {
                problems.add("there is no ordinary table " + settings.name(table)
                        + "; name the database and schema in which Substrate v1.0 keeps its state");
                all = false;
            } else {
                readable(table, oid);
                if (replicating) {
                    replicable(table, oid);
                }
            }
        }
        return all;
    }

    private void readable(Table table, long oid) throws SQLException {
        String name = settings.name(table);
        for (String column : table.columns()) {
            Set<String> types = switch (column) {
                case "version" -> Set.of("bigint");
                case "proto" -> Set.of("bytea");
                default -> Set.of("text", "character varying");
            };
            String type = sql.first(
                    "SELECT atttypid::regtype::text FROM pg_attribute WHERE attrelid = ?::oid AND attname = ?",
                    row -> row.getString(1),
                    oid,
                    column);
            if (type == null || !types.contains(type)) {
                problems.add(name + (type == null ? " has no column " : " has another type for column ") + column
                        + "; the bridge reads the tables of Substrate v1.0");
            }
        }
        if (!sql.holds("SELECT has_table_privilege(?::oid, 'SELECT')", oid)) {
            problem("role " + role + " may not read " + name, "GRANT SELECT ON " + name + " TO " + role);
        }
        if (sql.holds("SELECT row_security_active(?::oid)", oid)) {
            problem("row security may hide rows of " + name, "ALTER ROLE " + role + " BYPASSRLS");
        }
    }

    private void replicable(Table table, long oid) throws SQLException {
        String name = settings.name(table);
        if (!sql.holds(IDENTITY_HOLDS_KEY, table.nameColumn, oid)) {
            problem(
                    "a delete from " + name + " would not say which Actor it is about",
                    "ALTER TABLE " + name + " REPLICA IDENTITY FULL");
        }
        if (sql.holds("SELECT relpersistence <> 'p' FROM pg_class WHERE oid = ?::oid", oid)) {
            problem(name + " is unlogged", "ALTER TABLE " + name + " SET LOGGED");
        }
    }

    private void publication() throws SQLException {
        String publication = settings.publication();
        String tables = settings.name(Table.ACTORS) + ", " + settings.name(Table.POLICIES);
        if (!publicationExists()) {
            create("CREATE PUBLICATION " + publication + " FOR TABLE " + tables);
            return;
        }
        if (!sql.holds(
                "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate FROM pg_publication WHERE pubname = ?",
                settings.slot())) {
            problem(
                    "publication " + publication + " leaves out an operation",
                    "ALTER PUBLICATION " + publication + " SET (" + OPERATIONS + ")");
        }
        for (Table table : Table.values()) {
            String columns = "{" + String.join(",", table.columns()) + "}";
            if (!sql.holds(PUBLISHES_WHOLE_TABLE, columns, settings.slot(), settings.schema(), table.relation)) {
                problem(
                        "publication " + publication + " leaves out some or all of " + settings.name(table),
                        "ALTER PUBLICATION " + publication + " SET TABLE " + tables);
            }
        }
    }

    private void create(String statement) throws SQLException {
        String fault = "there is no publication " + settings.publication();
        // Publishing a table that lacks a replica identity would make Substrate's own updates fail.
        if (!problems.isEmpty()) {
            problem(fault + "; once the rest is mended", statement);
            return;
        }
        try {
            sql.execute(statement);
        } catch (SQLException e) {
            if ("42501".equals(e.getSQLState())) {
                problem(fault + ", and role " + role + " may not create it; as the tables' owner", statement);
            } else if (!publicationExists()) {
                // If it does exist, an instance that started at the same time has made it.
                throw e;
            }
        }
    }

    private boolean publicationExists() throws SQLException {
        return sql.holds("SELECT true FROM pg_publication WHERE pubname = ?", settings.slot());
    }

    private void problem(String fault, String mend) {
        problems.add(fault + (fault.contains(";") ? "," : ";") + " run: " + mend + ";");
    }
}
