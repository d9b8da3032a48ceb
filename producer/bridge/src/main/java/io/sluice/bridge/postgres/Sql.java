package io.sluice.bridge.postgres;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Short statements on one connection. */
record Sql(Connection connection) implements AutoCloseable {
    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    <T> List<T> all(String sql, Reader<T> reader, Object... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < arguments.length; i++) {
                statement.setObject(i + 1, arguments[i]);
            }
            List<T> found = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    found.add(reader.read(rows));
                }
            }
            return found;
        }
    }

    <T> @Nullable T first(String sql, Reader<T> reader, Object... arguments) throws SQLException {
        List<T> found = all(sql, reader, arguments);
        return found.isEmpty() ? null : found.getFirst();
    }

    String text(String sql, Object... arguments) throws SQLException {
        return requireNonNull(first(sql, row -> row.getString(1), arguments), sql);
    }

    /** A null, or no row at all, is false. */
    boolean holds(String sql, Object... arguments) throws SQLException {
        return all(sql, row -> row.getBoolean(1), arguments).contains(true);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
