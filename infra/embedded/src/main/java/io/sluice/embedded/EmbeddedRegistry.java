package io.sluice.embedded;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A schema registry for Avro with BACKWARD compatibility. It has no authentication, and nothing can be deleted. */
public final class EmbeddedRegistry implements AutoCloseable {
    private static final int THREADS = 4;

    private final HttpServer server;
    private final ExecutorService handlers = Executors.newFixedThreadPool(THREADS);

    private EmbeddedRegistry(HttpServer server) {
        this.server = server;
        server.setExecutor(handlers);
    }

    /**
     * Serves the schemas kept in {@code dir}.
     *
     * @param port zero for any free port
     * @throws UncheckedIOException if the port is taken or the directory cannot be used
     */
    public static EmbeddedRegistry start(Path dir, int port) {
        try {
            RegistryApi api = new RegistryApi(new SchemaStore(dir));
            HttpServer server = HttpServer.create(Loopback.address(port), 0);
            EmbeddedRegistry registry = new EmbeddedRegistry(server);
            server.createContext("/", api);
            server.start();
            return registry;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "the schema registry cannot start on " + Loopback.hostAndPort(port) + ": " + e.getMessage(), e);
        }
    }

    public String url() {
        return "http://" + Loopback.hostAndPort(address().getPort());
    }

    public InetSocketAddress address() {
        return server.getAddress();
    }

    @Override
    public void close() {
        server.stop(0);
        handlers.shutdown();
    }
}
