package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** P9: a request is sent again only if that can do no harm. */
class RetryTest extends ProtocolFixture {
    @ParameterizedTest
    @CsvSource({"GET, 0, true", "GET, 0, false", "DELETE, 0, true", "PUT, 65536, true"})
    void anIdempotentRequestOnAReusedConnectionThatDiesIsSentAgain(String method, int length, boolean reset)
            throws IOException {
        Ends ends = openKeptConnection();
        ends.actor().send(message(method, length));
        Wire.Message first = ends.origin().readMessage();

        if (reset) {
            ends.origin().reset();
        } else {
            ends.origin().close();
        }

        Wire fresh = acceptOrigin();
        assertThat(fresh.readMessage()).isEqualTo(first);
        fresh.send(OK);
        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
        assertThat(decisions("http", "allowed"))
                .as("one decision for each request")
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"POST, 0", "POST, 4", "PATCH, 4", "PUT, 65537"})
    void anyOtherGets502AndIsDeliveredOnce(String method, int length) throws IOException {
        Ends ends = openKeptConnection();
        ends.actor().send(message(method, length));
        ends.origin().readMessage();

        ends.origin().reset();

        assertBadGateway(ends.actor(), 1);
    }

    @Test
    void aNewConnectionThatDiesIsNotTriedAgain() throws IOException {
        Ends ends = openKeptConnection();
        ends.actor().send(GET);
        ends.origin().readHead();
        ends.origin().reset();
        Wire fresh = acceptOrigin();
        fresh.readHead();

        fresh.reset();

        assertBadGateway(ends.actor(), 2);
    }

    @Test
    void aRequestWhoseAnswerHadBegunIsNotSentAgain() throws IOException {
        Ends ends = openKeptConnection();
        ends.actor().send(GET);
        ends.origin().readHead();

        ends.origin().send("HTTP/1.1 200 OK\r\nContent-Le").close();

        assertBadGateway(ends.actor(), 1);
    }

    @Test
    void aConnectionThatTheOriginClosedWhileIdleIsNotUsed() throws IOException {
        Ends ends = openKeptConnection();
        ends.origin().endOutput();
        ends.origin().assertEnds();

        ends.actor().send(message("POST", 4));

        serve(acceptOrigin(), ends.actor());
    }

    @Test
    void aPostBeyondTheOriginsGoAwayIsSentAgain() throws IOException {
        Http2Stream call =
                Http2Peer.client(openTunnel(80)).open(POST_ROOT, false).send("first half, ");
        Http2Peer leaving = Http2Peer.server(acceptOrigin());
        assertThat(leaving.accept().wire().read(5)).isEqualTo("first");

        leaving.goAway(0);

        Http2Stream served = Http2Peer.server(acceptOrigin()).accept();
        call.send("second half").end();
        assertThat(served.readBody()).isEqualTo("first half, second half");
        serve(served, call);
    }

    @Test
    void aRefusedStreamIsSentAgainButNotForEver() throws IOException {
        AtomicInteger attempts = new AtomicInteger();
        Future<?> refusing = inBackground(() -> {
            while (true) {
                Http2Peer origin = Http2Peer.server(acceptOrigin());
                var _ = inBackground(() -> refuseEveryStream(origin, attempts));
            }
        });
        Http2Stream call = Http2Peer.client(openTunnel(80)).open(POST_ROOT, false);
        call.send("body").end();

        assertThat(call.readHeaders().status()).isEqualTo(502);
        assertThat(attempts.get()).isBetween(2, 5);
        assertThat(refusing).isNotDone();
    }

    @ParameterizedTest
    @CsvSource({"GET, true", "POST, false"})
    void whenAReusedHttp2ConnectionDiesOnlyIdempotentStreamsAreSentAgain(String method, boolean again)
            throws IOException {
        Http2Peer actor = Http2Peer.client(openTunnel(80));
        Http2Stream first = actor.open(POST_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());
        serve(origin.accept(), first);
        Http2Stream call = actor.open(request(method, "http", "shop.test", "/"), true);
        origin.accept();

        origin.wire().reset();

        if (again) {
            serve(Http2Peer.server(acceptOrigin()).accept(), call);
        } else {
            assertThat(call.readHeaders().status()).isEqualTo(502);
            assertThat(dialled).hasSize(1);
        }
    }

    @Test
    void nothingIsSentAgainUnderALeaseThatHasEnded() throws IOException {
        Ends ends = openKeptConnection();
        ends.actor().send(GET);
        ends.origin().readHead();

        policies.invalidate();
        ends.origin().reset();

        ends.actor().assertIsResetWithNothingSent();
        assertThat(dialled).hasSize(1);
        policies.revoke(Revocation.REPLACED);
    }

    private static Void refuseEveryStream(Http2Peer origin, AtomicInteger attempts) throws IOException {
        while (true) {
            Http2Stream stream = origin.accept();
            attempts.incrementAndGet();
            stream.reset(Http2Error.REFUSED_STREAM);
        }
    }

    private void assertBadGateway(Wire actor, int dials) throws IOException {
        assertThat(actor.readMessage().status()).isEqualTo(502);
        assertThat(dialled).hasSize(dials);
    }

    private static String message(String method, int length) {
        return method + " / HTTP/1.1\r\nHost: shop.test\r\nContent-Length: " + length + "\r\n\r\n" + "x".repeat(length);
    }
}
