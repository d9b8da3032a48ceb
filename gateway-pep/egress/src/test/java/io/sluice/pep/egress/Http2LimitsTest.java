package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** No stream, connection or handshake that HTTP/2 and interception add can wait or multiply without limit. */
class Http2LimitsTest extends ProtocolFixture {
    /** Long enough for the steps that come before the one that stalls. */
    private static final Duration SHORT = Duration.ofMillis(700);

    @Test
    void aSilentStreamIsClosedAndItsConnectionIsNot() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(HOUR, BRIEF, HOUR, HOUR, HOUR, HOUR));
        Http2Peer connection = connectHttp2();

        openStream(connection, 80).wire().assertEnds();

        assertThat(decisions("first_bytes", "silence")).isEqualTo(1);
        openStream(connection, 80);
    }

    @Test
    void aConnectionWithoutStreamsIsToldToGoAway() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(HOUR, HOUR, BRIEF, HOUR, HOUR, HOUR));

        for (Http2Peer unused : List.of(connectHttp2(), Http2Peer.client(openTunnel(80)))) {
            assertThat(unused.awaitGoAway().error()).isEqualTo(Http2Error.NO_ERROR);
            assertThat(unused.awaitEnd()).isInstanceOf(EOFException.class);
        }
        awaitAllReleased();
    }

    @Test
    void anIdleStreamIsCutThoughItsConnectionIsBusy() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(HOUR, HOUR, HOUR, HOUR, SHORT, HOUR));
        Http2Peer connection = connectHttp2();
        Ends ends = openRelay(connection);

        await().until(() -> {
            connection.ping();
            return cuts("idle") == 1;
        });

        ends.actor().assertIsResetWithNothingSent();
        ends.origin().assertIsResetWithNothingSent();
    }

    @Test
    void anOriginThatNeverAnswersItsClientHelloGives502() throws IOException {
        config = config.withTimeouts(new EgressTimeouts(SHORT.multipliedBy(2), HOUR, HOUR, HOUR, HOUR, HOUR));
        Wire actor = intercepted(openTunnel(443), "shop.test", HTTP_1_1).send(GET);
        Wire origin = acceptOrigin();

        assertThat(actor.readMessage().status()).isEqualTo(502);
        origin.assertIsReset();
    }

    @Test
    void requestsInsideATunnelCountAgainstTheActorsLimit() throws IOException {
        config = config.withMaxTunnelsPerActor(1);
        Http2Peer actor = Http2Peer.client(openTunnel(80));
        Http2Stream first = actor.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());

        assertThat(actor.open(GET_ROOT, true).readHeaders().status()).isEqualTo(503);
        serve(origin.accept(), first);

        actor.open(GET_ROOT, true).reset(Http2Error.CANCEL);
        origin.accept().awaitReset();
        Http2Stream next = actor.open(GET_ROOT, true);
        serve(origin.accept(), next);
    }

    @Test
    void anActorsConnectionsAreLimitedThoughTheyCarryNoStream() throws IOException {
        config = config.withMaxTunnelsPerActor(1);
        connectHttp2().ping();

        Http2Peer second = connectHttp2();

        assertThat(sendConnect(second, 80).readHeaders().status()).isEqualTo(503);
        assertThat(second.awaitGoAway().error()).isEqualTo(Http2Error.NO_ERROR);
    }
}
