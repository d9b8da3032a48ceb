package io.sluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;

/** A role's readiness and metrics, read as a probe and a scraper read them. */
public record AdminPort(HostAndPort address) {
    private static final int TIMEOUT_MILLIS = 5000;

    public boolean isReady() {
        try {
            return get("/readyz").equals("ready\n");
        } catch (UncheckedIOException notReady) {
            return false;
        }
    }

    /** The sum of every series whose line starts with {@code prefix}. There must be one. */
    public double metric(String prefix) {
        return get("/metrics")
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum)
                .orElseThrow(() -> new AssertionError("no metric starts with " + prefix));
    }

    public String get(String path) {
        try {
            URLConnection connection =
                    URI.create("http://" + address + path).toURL().openConnection();
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            try (InputStream body = connection.getInputStream()) {
                return new String(body.readAllBytes(), UTF_8);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
