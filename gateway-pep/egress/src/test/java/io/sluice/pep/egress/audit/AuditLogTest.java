package io.sluice.pep.egress.audit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** P12. */
@Timeout(20)
class AuditLogTest {
    private static final Instant TIME = Instant.parse("2027-01-02T03:04:05.6Z");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();

    @TempDir
    Path dir;

    @Test
    void aRecordIsOneLineWithoutTheFieldsThatAreUnknown() {
        try (AuditLog log = AuditLog.writingTo(written, meters)) {
            ActorIdentity actor = ActorIdentity.parse("shop/agent/u1");
            log.accept(new AuditRecord(
                    TIME, "decision", "http", "allowed", actor, new Generation("g1"), "a.test", 80, 0, "why"));
            log.accept(cut(null));
        }

        assertThat(written.toString(US_ASCII)).isEqualTo("""
                {"v":1,"time":"2027-01-02T03:04:05.600000Z","event":"decision","stage":"http","outcome":"allowed",\
                "actor":"shop/agent","uid":"u1","host":"a.test","port":80,"generation":"g1","rule":0,"reason":"why"}
                {"v":1,"time":"2027-01-02T03:04:05.600000Z","event":"cut","outcome":"idle"}
                """);
    }

    @Test
    void anyTextStaysInItsFieldAndOnItsLine() throws IOException {
        String text = "\"}\n{\"event\":\"forged\"}\r\\\0\u001b[2J\u0085\u2028é\ud800";
        try (AuditLog log = AuditLog.writingTo(written, meters)) {
            log.accept(cut(text));
        }

        assertThat(written.toString(US_ASCII)).matches("[ -~]+\n");
        assertThat(JSON.readTree(written.toByteArray()).get("reason").textValue())
                .isEqualTo(text);
    }

    @Test
    void aStuckOutputNeverHoldsUpTheCallerAndTheOverflowIsReported() throws IOException {
        CompletableFuture<Void> stuck = new CompletableFuture<>();
        CompletableFuture<Void> resume = new CompletableFuture<>();
        try (AuditLog log = AuditLog.writingTo(
                output((bytes, offset, length) -> {
                    stuck.complete(null);
                    resume.join();
                    written.write(bytes, offset, length);
                }),
                meters)) {
            log.accept(cut("first"));
            stuck.join();

            IntStream.range(0, AuditLog.MAX_QUEUED + 7).forEach(i -> log.accept(cut(null)));

            assertThat(lost()).isEqualTo(7);
            resume.complete(null);
        }

        List<String> lines = written.toString(US_ASCII).lines().toList();
        assertThat(lines.size()).isEqualTo(1 + AuditLog.MAX_QUEUED + 1);
        assertThat(lines.stream().filter(line -> line.contains("lost")))
                .singleElement()
                .asString()
                .endsWith("\"event\":\"lost\",\"count\":7}");
    }

    @Test
    void aFailedWriteIsReportedOnALineOfItsOwnOnceTheOutputRecovers() throws IOException {
        AtomicBoolean full = new AtomicBoolean(true);
        try (AuditLog log = AuditLog.writingTo(
                output((bytes, offset, length) -> {
                    if (full.getAndSet(false)) {
                        written.write(bytes, offset, 10);
                        throw new IOException("No space left on device");
                    }
                    written.write(bytes, offset, length);
                }),
                meters)) {
            log.accept(cut("torn"));

            await().until(() -> written.toString(US_ASCII).endsWith("}\n"));
        }

        JsonNode report =
                JSON.readTree(written.toString(US_ASCII).lines().toList().get(1));
        assertThat(report.get("event").textValue()).isEqualTo("lost");
        assertThat(report.get("count").intValue()).isEqualTo(1);
        assertThat(lost()).isEqualTo(1);
    }

    @Test
    void aFileIsAppendedToAndMayBeTruncatedInUse() throws IOException {
        Path file = Files.writeString(dir.resolve("audit.log"), "earlier\n");
        try (AuditLog log = AuditLog.appendingTo(file, meters)) {
            log.accept(cut("before"));
            await().until(() -> Files.readString(file).matches("earlier\n.*before.*\n"));

            Files.writeString(file, "");
            log.accept(cut("after"));
        }

        assertThat(Files.readString(file)).matches("\\{.*after.*\n");
    }

    @Test
    void aRotatingFileKeepsOnePredecessor() throws IOException {
        Path file = dir.resolve("audit.log");
        for (String reason : List.of("first", "second", "third")) {
            try (AuditLog log = AuditLog.rotating(file, 10, meters)) {
                log.accept(cut(reason));
            }
        }

        assertThat(dir.toFile().list()).containsExactlyInAnyOrder("audit.log", "audit.log.1");
        assertThat(Files.readString(file)).matches(".*third.*\n");
        assertThat(Files.readString(dir.resolve("audit.log.1"))).matches(".*second.*\n");
    }

    @Test
    void aFileThatCannotBeOpenedIsNamed() {
        assertThatThrownBy(() -> AuditLog.appendingTo(dir.resolve("absent/audit.log"), meters))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("absent/audit.log");
    }

    private interface Write {
        void accept(byte[] bytes, int offset, int length) throws IOException;
    }

    private FilterOutputStream output(Write write) {
        return new FilterOutputStream(written) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                write.accept(bytes, offset, length);
            }
        };
    }

    private double lost() {
        return meters.get("sluice.egress.audit.lost").counter().count();
    }

    private static AuditRecord cut(String reason) {
        return new AuditRecord(TIME, "cut", null, "idle", null, null, null, 0, -1, reason);
    }
}
