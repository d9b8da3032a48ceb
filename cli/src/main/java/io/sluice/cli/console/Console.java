package io.sluice.cli.console;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import com.google.common.net.HttpHeaders;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.sluice.cli.client.Directory;
import io.sluice.cli.status.Survey;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the console's requests. Pages are made on threads of its own, so that a stage which is slow to answer never
 * holds up the probes that share the server.
 */
public final class Console implements HttpHandler, AutoCloseable {
    static final int THREADS = 4;
    static final int MAX_WAITING = 16;

    private static final Logger LOG = LoggerFactory.getLogger(Console.class);

    private final Site site = new Site();
    private final Pages pages;
    private final AllowedHosts hosts;
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING),
            new ThreadFactoryBuilder()
                    .setNameFormat("console-%d")
                    .setDaemon(true)
                    .build());

    /** The caller closes both connections. {@code furtherHosts} are names to answer under, besides this machine's. */
    public Console(Survey survey, Directory directory, List<String> furtherHosts) {
        hosts = AllowedHosts.of(furtherHosts);
        pages = new Pages(site, survey, directory);
    }

    @Override
    public void handle(HttpExchange exchange) {
        Response immediate = withoutAsking(exchange);
        if (immediate != null) {
            answer(exchange, immediate);
            return;
        }
        try {
            threads.execute(() -> answer(exchange, page(exchange)));
        } catch (RejectedExecutionException e) {
            answer(
                    exchange,
                    Response.text(HTTP_UNAVAILABLE, "The console is busy.").with(HttpHeaders.RETRY_AFTER, "2"));
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    /** The answer, if it needs nothing from the deployment. */
    private @Nullable Response withoutAsking(HttpExchange exchange) {
        if (!hosts.admit(
                exchange.getRequestHeaders().get(HttpHeaders.HOST),
                exchange.getLocalAddress().getAddress())) {
            return Response.text(
                    HTTP_FORBIDDEN,
                    "The console does not answer under this name. `sluice console --allow-host` adds one.");
        }
        if (!exchange.getRequestMethod().equals("GET")) {
            return Response.text(HTTP_BAD_METHOD, "The console is read-only.").with(HttpHeaders.ALLOW, "GET");
        }
        return site.asset(exchange.getRequestURI().getRawPath());
    }

    private Response page(HttpExchange exchange) {
        try {
            return pages.at(exchange.getRequestURI());
        } catch (RuntimeException e) {
            LOG.warn("A page failed", e);
            return Response.text(HTTP_INTERNAL_ERROR, "This page failed. The console's log has the cause.");
        }
    }

    private static void answer(HttpExchange exchange, Response response) {
        try (exchange) {
            response.send(exchange);
        } catch (IOException e) {
            LOG.debug("A browser left before its answer", e);
        }
    }
}
