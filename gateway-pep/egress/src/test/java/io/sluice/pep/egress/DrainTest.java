package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DrainTest extends ProtocolFixture {
    private static final Duration SOON = Duration.ofMillis(Wire.TIMEOUT_MILLIS);

    @Test
    void idleTunnelsAndPooledConnectionsDoNotHoldItUp() throws IOException {
        Ends kept = openKeptConnection();
        Http2Peer streamless = connectHttp2();
        streamless.ping();

        Future<?> drained = drain();

        kept.actor().assertEnds();
        kept.actor().close();
        assertThat(streamless.awaitGoAway().error()).isEqualTo(Http2Error.NO_ERROR);
        assertThat(drained).succeedsWithin(SOON);
    }

    @ParameterizedTest
    @MethodSource("everyKind")
    void aResponseInFlightIsFinished(Outer outer, Kind kind) throws IOException {
        Call call = download(outer, kind, 4);

        Future<?> drained = drain();
        if (call.sent() != null) {
            assertThat(call.sent().peer().awaitGoAway().error()).isEqualTo(Http2Error.NO_ERROR);
        }
        call.origin().send("do");
        assertThat(call.actor().read(2)).isEqualTo("do");
        assertThat(drained).isNotDone();
        call.origin().send("ne");
        call.endResponse();
        if (kind == Kind.PASSTHROUGH) {
            call.origin().endOutput();
        }

        assertThat(call.actor().read(100)).isEqualTo("ne");
        Wire tunnel = call.sent() == null ? call.actor() : call.sent().peer().wire();
        if (call.sent() != null) {
            assertThat(call.sent().peer().awaitEnd()).isInstanceOf(EOFException.class);
        }
        tunnel.close();
        assertThat(drained).succeedsWithin(SOON);
    }

    @Test
    void anHttp2ConnectionIsToldToGoAwayAndItsTunnelsStayRevocable() throws IOException {
        Http2Peer connection = connectHttp2();
        Ends ends = openRelay(connection);

        Future<?> drained = drain();

        Http2Peer.GoAway goAway = connection.awaitGoAway();
        assertThat(goAway.error()).isEqualTo(Http2Error.NO_ERROR);
        assertThat(goAway.lastStream()).isPositive();
        assertFlows(ends);
        assertThat(drained).isNotDone();

        policies.revoke(Revocation.REMOVED);

        ends.actor().assertIsResetWithNothingSent();
        ends.origin().assertIsResetWithNothingSent();
        assertThat(drained).succeedsWithin(SOON);
    }

    // P7 as well: the origin has half-closed, and then reads too slowly for the send buffer to hold the upload.
    @Test
    void anUploadStillOnItsWayToTheOriginIsWaitedForThoughTheActorHasGone() throws IOException {
        Http2Peer connection = connectHttp2();
        Ends ends = openRelay(connection);
        ends.origin().endOutput();
        ends.actor().assertEnds();
        Flood upload = new Flood(ends.actor(), ENDLESS);
        var _ = inBackground(upload);
        long sent = upload.awaitStall();
        ends.actor().endOutput();

        Future<?> drained = drain();

        assertThat(connection.awaitEnd()).isInstanceOf(EOFException.class);
        await().during(BRIEF).until(() -> !drained.isDone());
        assertThat(ends.origin().in().transferTo(OutputStream.nullOutputStream()))
                .isGreaterThanOrEqualTo(sent);
        assertThat(drained).succeedsWithin(SOON);
    }

    @Test
    void atItsLimitItReturnsAndLeavesTheRestToClose() throws IOException {
        Ends ends = openRelay(connectHttp2());

        gateway().drain(Duration.ofMillis(50));

        assertThat(gateway().isReady()).isFalse();
        assertFlows(ends);
        gateway().close();
        ends.actor().assertIsResetWithNothingSent();
        ends.origin().assertIsResetWithNothingSent();
    }

    private Future<?> drain() {
        EgressGateway gateway = gateway();
        Future<?> drained = inBackground(() -> {
            gateway.drain(HOUR);
            return null;
        });
        await().until(() -> !gateway.isReady());
        return drained;
    }
}
