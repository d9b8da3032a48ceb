package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.api.name.ActorName;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The hit path's memory depends on its limit, and not on how many names callers have used. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
class EnvoyMemoryTest {
    private static final int ACTORS = 100_000;
    /** As many as the filter remembers. */
    private static final int BATCH = 10_000;
    /** By then the filter has been full, and has started afresh. */
    private static final int SETTLED = 2 * BATCH;

    private static final int CALLERS = 32;
    private static final int LONG_NAME_EVERY = 100;
    private static final String PADDING = "x".repeat(50_000);
    private static final long MIB = 1 << 20;

    private final ExecutorService callers = Executors.newFixedThreadPool(CALLERS);

    @AfterEach
    void stopCallers() {
        callers.shutdownNow();
    }

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void memoryStopsGrowingAsActorsAndUnknownNamesPassThrough(@TempDir Path dir) throws Exception {
        try (EnvoySite site = new EnvoySite("envoy-hit-path.yaml", dir, 1)) {
            visit(site, 0, SETTLED);
            long allocated = allocatedBytes(site);
            long resident = residentBytes(site);

            for (int seen = SETTLED; seen < ACTORS; seen += BATCH) {
                visit(site, seen, seen + BATCH);
                assertRemembers(site, actor(seen + BATCH - 1));
                assertThat(allocatedBytes(site) - allocated)
                        .as("growth of Envoy's heap by %,d Actors", seen + BATCH)
                        .isLessThan(2 * MIB);
                assertThat(residentBytes(site) - resident)
                        .as("growth of the whole process by %,d Actors", seen + BATCH)
                        .isLessThan(4 * MIB);
            }
        }
    }

    /** A filter that had stopped learning would be bounded too. An entry may be absent at first, and may expire once. */
    private static void assertRemembers(EnvoySite site, ActorName actor) throws IOException {
        try (Wire wire = site.connect()) {
            long calls = site.count("extproc.requests");
            for (int i = 0; i < 20; i++) {
                assertThat(get(wire, actor.toString()).status()).isEqualTo(200);
            }
            assertThat(site.count("extproc.requests") - calls).isLessThanOrEqualTo(2);
        }
    }

    /** Asks for each Actor in the range, and after each for a name that does not exist. */
    private void visit(EnvoySite site, int from, int to) throws Exception {
        AtomicInteger next = new AtomicInteger(from);
        List<Callable<Void>> work = new ArrayList<>();
        for (int caller = 0; caller < CALLERS; caller++) {
            Wire wire = site.connect();
            work.add(() -> {
                try (wire) {
                    for (int i = next.getAndIncrement(); i < to; i = next.getAndIncrement()) {
                        ActorName actor = actor(i);
                        site.runStandIn(actor);
                        assertThat(get(wire, actor.toString()).body()).startsWith("Hello from " + actor + ",");
                        String unknown = "nowhere/agent-" + i + (i % LONG_NAME_EVERY == 0 ? PADDING : "");
                        assertThat(get(wire, unknown).status()).isEqualTo(404);
                    }
                }
                return null;
            });
        }
        for (Future<Void> done : callers.invokeAll(work)) {
            done.get();
        }
    }

    private static ActorName actor(int index) {
        return new ActorName("a-crowd-with-a-name-of-some-length", "one-of-a-great-many-agents-" + index);
    }

    private static Wire.Message get(Wire wire, String name) throws IOException {
        return wire.send("GET / HTTP/1.1\r\nhost: shop.test\r\nate-target-actor: " + name + "\r\n\r\n")
                .readMessage();
    }

    private static long allocatedBytes(EnvoySite site) throws IOException {
        return Long.parseLong(new ObjectMapper()
                .readTree(site.envoy.admin().get("/memory"))
                .required("allocated")
                .asText());
    }

    /** The kernel counts the module's memory too, whichever allocator it came from. */
    private static long residentBytes(EnvoySite site) throws IOException {
        return 1024 * site.envoy.program().memoryKib("RssAnon");
    }
}
