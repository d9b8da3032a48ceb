package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.sluice.bench.load.Caller;
import io.sluice.bench.load.Comparison;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.Load;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The benchmarks' own arithmetic and checks, on made-up costs. */
class BenchTest {
    private static final List<String> ROWS = List.of("a-http-1", "a-http-1-rate", "a-https-1", "b");

    private final Report report = new Report(new PrintStream(OutputStream.nullOutputStream()));

    @Test
    void anIdPicksItsRowAndAPrefixPicksWholeWords() {
        assertThat(Selection.pick("a-http-1,b", ROWS)).containsExactlyInAnyOrder("a-http-1", "b");
        assertThat(Selection.pick("a-http", ROWS)).containsExactlyInAnyOrder("a-http-1", "a-http-1-rate");
        assertThat(Selection.pick("a-", ROWS)).hasSize(3);
        assertThatThrownBy(() -> Selection.pick("b,c", ROWS)).hasMessageContaining("\"c\"");
    }

    @Test
    void aDriftPassesTheRatioCheckAndADearerCandidateFailsIt() throws Exception {
        AtomicInteger drift = new AtomicInteger();
        Comparison drifting =
                Comparison.interleave(() -> costing(drift.addAndGet(100)), () -> costing(drift.addAndGet(100)));
        Comparison dearer = Comparison.interleave(() -> costing(100), () -> costing(130));

        report.addAtMost(1.2, "drifting", "ratio", drifting.cpuRatios());
        report.addAtMost(1.2, "dearer", "ratio", dearer.cpuRatios());

        assertThat(drifting.cpuRatios()).containsExactly(1.0, 1.0, 1.0);
        assertThat(report.failures()).containsExactly("dearer");
    }

    @Test
    void oneFailedOperationFailsTheLoad() {
        AtomicInteger started = new AtomicInteger();
        Load load = new Load(List.of(() -> started.incrementAndGet() == 3
                ? CompletableFuture.failedFuture(new IOException("403"))
                : CompletableFuture.completedFuture(null)));

        assertThatThrownBy(() -> load.runTimes(10)).hasRootCauseMessage("403");
        assertThat(started).hasValue(3);
    }

    @Test
    void anAnswerFromTheWrongActorFailsItsRequest() {
        assertThat(expectingAdaAndGetting("ada")).isCompleted().isNotCompletedExceptionally();
        assertThat(expectingAdaAndGetting("bob")).isCompletedExceptionally();
    }

    @Test
    void theFileHoldsMediansAndNoFigureForAFailedRow(@TempDir Path dir) throws IOException {
        report.add("good", "ms", List.of(9.0, 1.0, 2.0));
        report.fail(List.of("bad"), new IOException("reset"));
        Path file = dir.resolve("bench.json");
        report.write(file);

        assertThat(new ObjectMapper().readTree(file.toFile()).toString())
                .isEqualTo("[{\"id\":\"good\",\"unit\":\"ms\",\"sluice\":2.0,\"peer\":null,\"peer_name\":null}]");
        assertThat(report.failures()).containsExactly("bad");
    }

    @Test
    void aRowWithAPeerKeepsBothMediansAndFailsOnEitherSideOfItsRatio(@TempDir Path dir) throws IOException {
        Report.Peer peer = new Report.Peer("other", List.of(900.0, 100.0, 90.0));
        report.addAtLeast(0.85, "fast", "per s", List.of(85.0), peer);
        report.addAtLeast(0.85, "slow", "per s", List.of(84.0), peer);
        report.addAtMost(2, "cheap", "ms", List.of(200.0), peer);
        report.addAtMost(2, "dear", "ms", List.of(201.0), peer);
        report.addAtLeast(0.85, "idle-peer", "per s", List.of(85.0), new Report.Peer("other", List.of(0.0)));
        Path file = dir.resolve("bench.json");
        report.write(file);

        assertThat(report.failures()).containsExactly("slow", "dear", "idle-peer");
        assertThat(new ObjectMapper().readTree(file.toFile()).get(0).toString())
                .endsWith("\"sluice\":85.0,\"peer\":100.0,\"peer_name\":\"other\"}");
    }

    @Test
    void theChartShowsACostAndARateBothAsTimesBetter(@TempDir Path dir) throws IOException {
        Report.Peer peer = new Report.Peer("this & that", List.of(100.0));
        report.addAtMost(0.5, "cost", "ms", List.of(25.0), peer);
        report.addAtLeast(1, "rate", "per s", List.of(50.0), peer);
        Path file = dir.resolve("bench.svg");
        report.draw(file);

        assertThat(file).content().containsSubsequence(">cost<", "this &amp; that", ">4.00<", ">rate<", ">0.50<");
    }

    private static CompletableFuture<Void> expectingAdaAndGetting(String body) {
        EmbeddedChannel channel = new EmbeddedChannel();
        CompletableFuture<Void> answer = Caller.on(channel, "gateway")
                .send(
                        new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"),
                        Unpooled.copiedBuffer("ada", UTF_8));
        channel.writeInbound(Unpooled.copiedBuffer("HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\n" + body, UTF_8));
        channel.finishAndReleaseAll();
        return answer;
    }

    private static Cost costing(int millis) {
        return new Cost(1, Duration.ofMillis(millis), Duration.ofSeconds(1));
    }
}
