package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.epoll.Epoll;
import io.netty.handler.ssl.OpenSsl;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** P7. The Actor half-closes with close_notify alone, and the origin with a FIN. */
@Tag("portable")
class HalfCloseTest extends GatewayFixture {
    private static final byte[] PAYLOAD = new byte[10 << 20];

    static {
        new Random(7).nextBytes(PAYLOAD);
    }

    @Test
    @EnabledIfSystemProperty(named = "io.netty.transport.noNative", matches = "true")
    void thePortableRunUsesNoNativeLibrary() {
        assertThat(Epoll.isAvailable()).isFalse();
        assertThat(OpenSsl.isAvailable()).isFalse();
    }

    @Test
    void anActorThatHasFinishedSendingGetsTheWholeReply() throws Exception {
        Ends ends = openRelay();
        ends.actor().send("last words").endOutput();
        assertThat(ends.origin().read(100)).isEqualTo("last words");

        assertArrivesWhole(ends.origin(), ends.actor());
        awaitAllReleased();
    }

    @Test
    void anOriginThatHasFinishedSendingGetsTheWholeUpload() throws Exception {
        Ends ends = openRelay();
        ends.origin().send("last words").endOutput();
        assertThat(ends.actor().read(100)).isEqualTo("last words");

        assertArrivesWhole(ends.actor(), ends.origin());
        awaitAllReleased();
    }

    @Test
    void anHttpResponseOutlivesTheEndOfItsRequest() throws Exception {
        Ends ends = openExchange(GET);
        ends.actor().endOutput();
        ends.origin().assertEnds();
        ends.origin().send("HTTP/1.1 200 OK\r\n\r\n");
        assertThat(ends.actor().readHead()).contains("connection: close");

        assertArrivesWhole(ends.origin(), ends.actor());
        awaitAllReleased();
    }

    @Test
    void aResetOfEitherSideReachesTheOtherAsAReset() throws IOException {
        Ends first = openRelay();
        first.origin().reset();
        first.actor().assertIsResetWithNothingSent();

        Ends second = openRelay();
        second.actor().reset();
        second.origin().assertIsResetWithNothingSent();
        awaitAllReleased();
    }

    private void assertArrivesWhole(Wire from, Wire to) throws Exception {
        Future<?> sent = inBackground(() -> {
            from.send(PAYLOAD).endOutput();
            return null;
        });
        assertThat(Arrays.mismatch(to.in().readAllBytes(), PAYLOAD))
                .as("the first byte that differs")
                .isEqualTo(-1);
        sent.get();
    }
}
