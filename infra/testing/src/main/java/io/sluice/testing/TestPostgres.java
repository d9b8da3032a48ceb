package io.sluice.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL server on loopback, set up for logical replication. The superuser {@code postgres} needs no
 * password; any other role does. Tests keep out of each other's way by taking a {@link #newDatabase}, but roles and
 * the names of slots belong to the whole server.
 */
public final class TestPostgres implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Map<String, String> DEFAULTS = Map.of(
            "listen_addresses", "127.0.0.1",
            "unix_socket_directories", "",
            "wal_level", "logical",
            "max_replication_slots", "64",
            "max_wal_senders", "32",
            "max_slot_wal_keep_size", "4GB",
            "shared_buffers", "32MB",
            "dynamic_shared_memory_type", "mmap",
            "fsync", "off");

    /**
     * Runs the server until standard input ends. The kernel ends it however the JVM dies, so no server or file outlives
     * a test run that was killed. The shell ignores the signals that such a run's whole process group may get.
     */
    private static final String SUPERVISOR = """
            trap '' INT TERM HUP PIPE
            bin=$1; shift
            "$bin/initdb" -D data -U postgres -A trust -E UTF8 --locale=C --no-sync </dev/null &&
            printf 'host all postgres 127.0.0.1/32 trust\\nhost all all 127.0.0.1/32 scram-sha-256\\n' >data/pg_hba.conf &&
            "$bin/pg_ctl" -D data start -W -o "$*" </dev/null &&
            read _
            "$bin/pg_ctl" -D data stop -m immediate
            rm -rf "$PWD"
            """;

    private static @Nullable TestPostgres shared;

    private final int port;
    private final Process supervisor;
    private final AtomicInteger databases = new AtomicInteger();

    private TestPostgres(Map<String, String> overrides) throws IOException, InterruptedException {
        Path bin = PostgresPrograms.bin();
        Path dir = Files.createTempDirectory("sluice-postgres-");
        port = freePort();
        List<String> command = new ArrayList<>();
        if (System.getProperty("user.name").equals("root")) {
            // PostgreSQL refuses to run as root, and a container may forbid a user namespace in which to pretend.
            Files.setOwner(
                    dir, dir.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        command.addAll(List.of("sh", "-c", SUPERVISOR, "sh", bin.toString(), "-p", Integer.toString(port)));
        Map<String, String> settings = new HashMap<>(DEFAULTS);
        settings.putAll(overrides);
        settings.forEach((name, value) -> command.add("-c " + name + "='" + value + "'"));

        Path log = dir.resolve("log");
        supervisor = new ProcessBuilder(command)
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        awaitConnections(log);
    }

    /** One server for the whole JVM, started on first use. Do not close it. */
    public static synchronized TestPostgres shared() {
        if (shared == null) {
            shared = start(Map.of());
        }
        return shared;
    }

    /** A server of the caller's own, with these settings of postgresql.conf in place of the defaults. */
    public static TestPostgres start(Map<String, String> settings) {
        try {
            return new TestPostgres(settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while PostgreSQL started", e);
        }
    }

    public int port() {
        return port;
    }

    /** The superuser's JDBC URL for a new database that has Substrate's schema and its two empty tables. */
    public String newDatabase() throws SQLException {
        String name = "test" + databases.incrementAndGet();
        execute("postgres", "CREATE DATABASE " + name);
        execute(name, SubstrateDatabase.SCHEMA);
        return url(name);
    }

    /** Stops the server and erases its data. */
    @Override
    public void close() {
        try {
            supervisor.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        supervisor.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    private String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=postgres";
    }

    private void execute(String database, String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url(database));
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private void awaitConnections(Path log) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        // Opened now, because a supervisor that fails erases the file.
        try (var output = Files.newInputStream(log)) {
            while (true) {
                try {
                    execute("postgres", "SELECT 1");
                    return;
                } catch (SQLException e) {
                    if (supervisor.waitFor(50, TimeUnit.MILLISECONDS)
                            || Instant.now().isAfter(deadline)) {
                        close();
                        String said = new String(output.readAllBytes(), StandardCharsets.UTF_8);
                        throw new IOException("PostgreSQL did not start:\n" + said, e);
                    }
                }
            }
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
