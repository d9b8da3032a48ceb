package io.sluice.cli.dev;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Something to fetch with no network: {@code /stream} is a slow, hour-long download, and any other path a greeting. */
public final class SampleOrigin implements AutoCloseable {
    public static final String HOST = "origin.sluice.test";
    public static final String GREETING = "Hello from the sample origin.\n";

    private static final int MAX_DOWNLOADS = 256;
    private static final Duration LINE_INTERVAL = Duration.ofMillis(200);
    private static final long LINES = Duration.ofHours(1).dividedBy(LINE_INTERVAL);

    private final ExecutorService threads =
            new ThreadPoolExecutor(0, MAX_DOWNLOADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>());
    private final HttpServer http;
    private final HttpsServer https;

    public SampleOrigin(InetSocketAddress httpAddress, InetSocketAddress httpsAddress, MutualTls tls)
            throws IOException {
        try {
            http = HttpServer.create(httpAddress, 0);
            https = HttpsServer.create(httpsAddress, 0);
        } catch (IOException e) {
            throw new IOException("the sample origin cannot listen on " + httpAddress + " and " + httpsAddress, e);
        }
        https.setHttpsConfigurator(new HttpsConfigurator(tls.jdkContext()));
        for (HttpServer server : List.of(http, https)) {
            server.createContext("/", SampleOrigin::greet);
            server.createContext("/stream", SampleOrigin::stream);
            server.setExecutor(threads);
            server.start();
        }
    }

    public InetSocketAddress httpAddress() {
        return http.getAddress();
    }

    public InetSocketAddress httpsAddress() {
        return https.getAddress();
    }

    /** A policy file that allows this origin and nothing else. */
    public String policy() {
        return """
                rules:
                - tlsPassthrough: {hostnames: [%1$s], ports: {numbers: [%2$s]}}
                - http: {hostnames: [%1$s], ports: {numbers: [%3$s]}}
                """.formatted(HOST, httpsAddress().getPort(), httpAddress().getPort());
    }

    @Override
    public void close() {
        http.stop(0);
        https.stop(0);
        threads.shutdownNow();
    }

    private static void greet(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] body = GREETING.getBytes(UTF_8);
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static void stream(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, 0);
            OutputStream body = exchange.getResponseBody();
            for (long line = 1; line <= LINES; line++) {
                body.write(("line " + line + "\n").getBytes(UTF_8));
                body.flush();
                Thread.sleep(LINE_INTERVAL.toMillis());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }
}
