package io.sluice.chaos;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** Streams the history's time at {@link #STREAM}, so that a client knows when a byte set out. Elsewhere it says 204. */
final class ClockOrigin implements AutoCloseable {
    static final String STREAM = "/clock";
    static final Pattern TICK = Pattern.compile("@(\\d+);");

    private static final long TICK_MILLIS = 200;

    private final History history;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    ClockOrigin(History history) throws IOException {
        this.history = history;
        server.setExecutor(threads);
        server.createContext(STREAM, this::stream);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(204, -1);
            }
        });
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void stream(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            while (true) {
                exchange.getResponseBody().write(("@" + history.now() + ";\n").getBytes(US_ASCII));
                exchange.getResponseBody().flush();
                Thread.sleep(TICK_MILLIS);
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }
}
