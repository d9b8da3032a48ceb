package io.sluice.bridge.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections, and cuts them all at once. Any thread may close it, which ends every call that is blocked. */
public final class Database implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Database.class);
    private static final Map<String, String> DEFAULTS = Map.of(
            "ApplicationName", "sluice-bridge",
            "connectTimeout", "5",
            "loginTimeout", "10",
            "socketTimeout", "30",
            "tcpKeepAlive", "true");
    private static final Map<String, String> REPLICATION = Map.of(
            "replication", "database",
            "preferQueryMode", "simple",
            "assumeMinServerVersion", "10",
            // Making a slot waits for every transaction that is open, however long that takes.
            "socketTimeout", "0");

    private final DatabaseSettings settings;
    // Guarded by this.
    private final List<Connection> connections = new ArrayList<>();
    private boolean closed;

    public Database(DatabaseSettings settings) {
        this.settings = settings;
    }

    DatabaseSettings settings() {
        return settings;
    }

    Sql connect() throws SQLException {
        return open(Map.of());
    }

    Sql connectForReplication() throws SQLException {
        return open(REPLICATION);
    }

    @Override
    public synchronized void close() {
        closed = true;
        for (Connection connection : connections) {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException e) {
                LOG.debug("A connection did not close cleanly", e);
            }
        }
        connections.clear();
    }

    private Sql open(Map<String, String> required) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(DEFAULTS);
        properties.putAll(settings.url().properties());
        properties.putAll(required);
        Connection connection = new Driver().connect(settings.url().jdbcUrl(), properties);
        synchronized (this) {
            if (closed) {
                connection.close();
                throw new SQLException("the bridge is stopping");
            }
            forgetClosed();
            connections.add(connection);
        }
        return new Sql(connection);
    }

    private synchronized void forgetClosed() throws SQLException {
        for (int i = connections.size() - 1; i >= 0; i--) {
            if (connections.get(i).isClosed()) {
                connections.remove(i);
            }
        }
    }
}
