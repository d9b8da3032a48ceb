package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TimeLimitsTest extends GatewayFixture {
    /** For limits that also cover a step which the test has to complete. */
    private static final Duration SHORT = Duration.ofSeconds(1);

    /** A first handshake in a cold JVM could outlast {@link #SHORT}. */
    @BeforeEach
    void warmUp() throws IOException {
        try (EgressGateway other = EgressGateway.start(config, policies, new SimpleMeterRegistry());
                SSLSocket socket = (SSLSocket) ACTOR_TLS
                        .getSocketFactory()
                        .createSocket(LOOPBACK, other.address().getPort())) {
            socket.startHandshake();
        }
    }

    @Test
    void aHandshakeThatNeverStartsIsClosed() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(BRIEF, HOUR, HOUR, HOUR, HOUR, HOUR));

        reachGateway(null).in().transferTo(OutputStream.nullOutputStream());

        await().until(() -> decisions("connect", "certificate") == 1);
    }

    // P6
    @Test
    void aStalledConnectAndAStalledClientHelloAreClosed() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(SHORT, HOUR, HOUR, HOUR, HOUR, HOUR));
        Wire inHello = openTunnel(443).send(Arrays.copyOf(Hellos.forName("shop.test"), 30));
        Wire inConnect = reachGateway(ACTOR_TLS).send("CONNECT 192.0.2.1:80 HT");

        inHello.assertEnds();
        inConnect.assertEnds();
        assertThat(decisions("tls", "silence")).isEqualTo(1);
        assertThat(dialled).isEmpty();
    }

    @Test
    void aSilentTunnelIsClosedAndReleasedEvenIfTheActorNeverClosesIt() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(HOUR, BRIEF, HOUR, HOUR, HOUR, BRIEF));

        openTunnel(443).assertEnds();

        assertThat(decisions("first_bytes", "silence")).isEqualTo(1);
        awaitAllReleased();
    }

    @Test
    void aStalledRequestHeadIsClosed() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(HOUR, HOUR, BRIEF, HOUR, HOUR, HOUR));
        Ends ends = openExchange(GET + "GET / HTTP/1.1\r\nHo");
        ends.origin().send(OK);

        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
        ends.actor().assertEnds();
    }

    // P7: traffic in one direction is enough to keep a tunnel from being idle.
    @Test
    void aTunnelIsCutOnlyOnceNothingMovesEitherWay() throws IOException {
        InetSocketAddress origin = (InetSocketAddress) originListener.getLocalSocketAddress();
        config = config.withTimeouts(new EgressTimeouts(HOUR, HOUR, HOUR, HOUR, SHORT, HOUR))
                .withDialer((loop, address) -> new TcpDialer(HOUR, SHORT).dial(loop, origin));
        Ends ends = openRelay();

        await().during(SHORT.plus(BRIEF)).until(() -> {
            ends.origin().send("x");
            return ends.actor().read(1).equals("x");
        });
        assertThat(cuts("idle")).isZero();

        ends.actor().assertIsResetWithNothingSent();
        ends.origin().assertIsResetWithNothingSent();
        awaitAllReleased();
        assertThat(cuts("idle")).isEqualTo(1);
    }
}
