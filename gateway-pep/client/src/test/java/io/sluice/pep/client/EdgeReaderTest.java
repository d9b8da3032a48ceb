package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.api.name.Generation;
import io.sluice.api.name.LogPosition;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(40)
class EdgeReaderTest {
    private static final Duration LONG = Duration.ofSeconds(20);

    private ScriptedEdge edge;
    private EdgeReader reader;

    @BeforeEach
    void start() throws IOException {
        edge = new ScriptedEdge(GrpcTransport.insecure());
        reader = EdgeReader.connect(List.of(edge.address()), GrpcTransport.insecure());
    }

    @AfterEach
    void stop() {
        reader.close();
        edge.close();
    }

    @Test
    void waitsUntilEveryPositionIsServed() {
        CompletableFuture<Boolean> served = CompletableFuture.supplyAsync(
                () -> reader.awaitPositions(List.of(new LogPosition(0, 1), new LogPosition(1, 2)), LONG));
        await().atMost(LONG).until(() -> edge.presented.size() > 3);
        assertThat(served).isNotDone();

        edge.set(A, "g1");

        assertThat(served).succeedsWithin(LONG).isEqualTo(true);
        assertThat(reader.lastFailure()).isNull();
    }

    @Test
    void aPositionThatIsNeverServedTimesOut() {
        assertThat(reader.awaitPositions(List.of(new LogPosition(0, 1)), LONG)).isTrue();

        assertThat(reader.awaitPositions(List.of(new LogPosition(0, 2)), Duration.ofMillis(100)))
                .isFalse();
        assertThat(reader.awaitPositions(List.of(new LogPosition(2, 1)), Duration.ofMillis(100)))
                .isFalse();
    }

    @Test
    void anEdgeThatRefusesIsNamedInOneLineAndTriedAgain() {
        edge.refuse(true);
        CompletableFuture<Boolean> served =
                CompletableFuture.supplyAsync(() -> reader.awaitPositions(List.of(new LogPosition(0, 1)), LONG));

        await().atMost(LONG)
                .until(reader::lastFailure, ("edge " + edge.address() + ": UNAVAILABLE: catching up")::equals);
        edge.refuse(false);

        assertThat(served).succeedsWithin(LONG).isEqualTo(true);
    }

    @Test
    void aWatchReportsEachChangeOnceAcrossAReconnection() throws Exception {
        List<PolicyUpdate> updates = new CopyOnWriteArrayList<>();
        AutoCloseable watch = reader.watch(A, updates::add);
        await().atMost(LONG).until(() -> updates.size() == 1);
        edge.set(A, "g1");
        await().until(() -> updates.size() == 2);

        edge.refuse(true);
        edge.refuse(false);
        await().until(() -> edge.subscribed.size() == 2);
        edge.set(A, null);
        await().until(() -> updates.size() >= 3);
        watch.close();

        PolicyUpdate absent = new PolicyUpdate(null, List.of());
        assertThat(updates).containsExactly(absent, new PolicyUpdate(new Generation("g1"), List.of(Wire.RULE)), absent);
        await().until(() -> edge.openStreams() == 0);
    }
}
