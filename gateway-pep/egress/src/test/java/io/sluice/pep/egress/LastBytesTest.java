package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.client.Revocation;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** P7: what becomes of the bytes still on their way when one side has finished or gone. */
@Tag("portable")
class LastBytesTest extends GatewayFixture {
    private static final long UPLOAD_BYTES = 32 << 20;
    private static final String REFUSAL = "HTTP/1.1 401 Unauthorized\r\nContent-Length: 2\r\n\r\nno";

    @Test
    void anOriginThatRefusesAnUploadAndClosesIsHeard() throws Exception {
        Ends ends = openExchange("PUT / HTTP/1.1\r\nHost: shop.test\r\nContent-Length: " + UPLOAD_BYTES + "\r\n\r\n");
        Future<?> upload = stallUpload(ends);

        ends.origin().send(REFUSAL).reset();

        upload.get();
        assertThat(ends.actor().readMessage().body()).isEqualTo("no");
        ends.actor().assertEnds();
    }

    @Test
    void aRelayedReplyThatEndedCleanlyOutlivesAFailedWrite() throws Exception {
        Ends ends = openRelay();
        Future<?> upload = stallUpload(ends);
        String reply = "x".repeat(20_000);

        ends.origin().send(reply).endOutput();
        ends.origin().reset();

        upload.get();
        assertThat(ends.actor().read(reply.length() + 1)).isEqualTo(reply);
        ends.actor().endOutput();
        awaitAllReleased();
    }

    @Test
    void aResetThatAWriteFindsFirstStillReachesTheActorAsAReset() throws IOException {
        Ends ends = openRelay();
        Future<?> upload = stallUpload(ends);

        ends.origin().send("half").reset();

        assertThat(upload).failsWithin(HOUR).withThrowableThat().withCauseInstanceOf(IOException.class);
        assertThat(ends.actor().read(4)).isEqualTo("half");
        awaitAllReleased();
    }

    // X14
    @Test
    void aFinishedResponseCanBeCutUntilTheActorCloses() throws IOException {
        Ends ends = openExchange(GET);
        ends.origin().send("HTTP/1.1 200 OK\r\n\r\n" + "x".repeat(400_000)).close();

        // Longer than a connection without a lease lingers.
        await().during(Duration.ofMillis(2_300)).until(() -> openTunnels() == 1);
        policies.revoke(Revocation.REMOVED);

        awaitAllReleased();
        assertThat(cuts("removed")).isEqualTo(1);
    }

    private Future<?> stallUpload(Ends ends) {
        Flood flood = new Flood(ends.actor(), UPLOAD_BYTES);
        Future<?> writer = inBackground(flood);
        assertThat(flood.awaitStall()).isLessThan(UPLOAD_BYTES);
        return writer;
    }
}
