package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.testing.HeaderBlock;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** HTTP/2 inside a tunnel, to an origin that speaks it too. */
class InnerHttp2Test extends ProtocolFixture {
    @ParameterizedTest
    @CsvSource({"HTTP1, http", "HTTP2, http", "HTTP1, https", "HTTP2, https"})
    void aGrpcCallStreamsBothWaysAndKeepsItsTrailers(Outer outer, String scheme) throws IOException {
        boolean tls = scheme.equals("https");
        Http2Peer actor =
                Http2Peer.client(tls ? intercepted(openTunnel(outer, 443), "shop.test", H2) : openTunnel(outer, 80));
        List<String> head = request(
                "POST", scheme, "shop.test", "/shop.Cart/Add", "content-type: application/grpc", "te: trailers");
        Http2Stream call = actor.open(head, false);
        Http2Peer origin = Http2Peer.server(tls ? acceptTlsOrigin(H2) : acceptOrigin());
        Http2Stream served = origin.accept();
        assertThat(served.readHeaders().fields()).containsExactlyInAnyOrderElementsOf(head);

        served.sendHeaders(STATUS_200, false);
        assertThat(call.readHeaders()).isEqualTo(new HeaderBlock(STATUS_200, false));
        assertFlows(new Ends(call.wire(), served.wire()));
        assertFlows(new Ends(call.wire(), served.wire()));
        assertTrailersPass(call, served, List.of("x-checksum: 7"));
        assertTrailersPass(served, call, List.of("grpc-status: 0", "grpc-message: fine"));

        Http2Stream failing = actor.open(head, false);
        List<String> trailersOnly = List.of(":status: 200", "content-type: application/grpc", "grpc-status: 12");
        origin.accept().sendHeaders(trailersOnly, true);
        assertThat(failing.readHeaders()).isEqualTo(new HeaderBlock(trailersOnly, true));
    }

    @Test
    void aPrefaceThatArrivesInPiecesIsStillHttp2() throws IOException {
        Http2Peer connection = connectHttp2();
        Wire tunnel = openStream(connection, 80).wire();
        for (String piece : List.of("P", "RI * HT", "TP/2.0\r\n\r\n", "SM\r\n\r\n")) {
            tunnel.send(piece);
            connection.ping();
        }
        byte[] emptySettings = {0, 0, 0, 4, 0, 0, 0, 0, 0};

        assertThat(tunnel.send(emptySettings).in().readNBytes(9)[3])
                .as("the first frame's type")
                .isEqualTo((byte) 4);
    }

    @Test
    void eachStreamIsDecidedByItself() throws IOException {
        Http2Peer actor = openH2c();
        Http2Stream allowed = actor.open(GET_ROOT, true);
        Http2Stream served = Http2Peer.server(acceptOrigin()).accept();

        Http2Stream denied = actor.open(request("GET", "http", "blog.test", "/"), true);
        assertThat(denied.readHeaders().status()).isEqualTo(403);
        assertThat(denied.readBody()).hasLineCount(1).startsWith("egress denied: ");
        Http2Stream other = actor.open(request("GET", "http", "eu.shop.test", "/"), true);
        serve(Http2Peer.server(acceptOrigin()).accept(), other);
        serve(served, allowed);

        assertThat(resolved).containsExactly("shop.test", "eu.shop.test");
    }

    @Test
    void aHostThatDiffersFromTheAuthorityAnInnerConnectAndAnUpgradeGet403() throws IOException {
        Http2Peer actor = openH2c();

        for (List<String> head : List.of(
                request("GET", "http", "shop.test", "/", "host: blog.test"),
                request("GET", "http", "shop.test", "/", "host: eu.shop.test"),
                request("GET", "http", "sh op.test", "/"),
                List.of(":method: CONNECT", ":authority: shop.test:80"))) {
            assertThat(actor.open(head, false).readHeaders().status())
                    .as("%s", head)
                    .isEqualTo(403);
        }
        assertRefused(actor.open(request("CONNECT", "http", "shop.test", "/", ":protocol: websocket"), false));
        assertThat(dialled).isEmpty();
    }

    @Test
    void aHundredStreamsRunAtOnceAndEachGetsItsOwnAnswer() throws IOException {
        Http2Peer actor = openH2c();
        assertThat(actor.maxStreams()).isEqualTo(100);
        List<Http2Stream> calls = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            calls.add(actor.open(request("GET", "http", "shop.test", "/" + i), true));
        }
        Http2Peer origin = Http2Peer.server(acceptOrigin());
        List<Http2Stream> served = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            served.add(0, origin.accept());
        }
        assertThat(actor.open(GET_ROOT, true).awaitReset()).isEqualTo(Http2Error.REFUSED_STREAM);

        for (Http2Stream stream : served) {
            stream.sendHeaders(STATUS_200, false)
                    .send(stream.readHeaders().fields() + "")
                    .end();
        }

        for (int i = 0; i < 100; i++) {
            assertThat(calls.get(i).readBody()).containsPattern(":path: /" + i + "\\b");
        }
        assertThat(dialled).hasSize(1);
    }

    @Test
    void hundredsOfCancelledCallsEndNeitherConnection() throws IOException {
        Http2Peer actor = openH2c();
        Http2Stream bystander = actor.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());
        Http2Stream served = origin.accept();

        for (int i = 0; i < 220; i++) {
            Http2Stream call = actor.open(GET_ROOT, true);
            Http2Stream abandoned = origin.accept();
            call.reset(Http2Error.CANCEL);
            assertThat(abandoned.awaitReset()).isEqualTo(Http2Error.CANCEL);
        }

        serve(served, bystander);
    }

    @Test
    void aStalledResponseHoldsBackItsOriginAndNoOtherStream() throws Exception {
        Call stalled = download(Outer.HTTP2, Kind.H2C, ENDLESS);
        Flood flood = new Flood(stalled.origin(), ENDLESS);
        Future<?> writer = inBackground(flood);
        assertThat(flood.awaitStall()).isLessThan(16 << 20);

        Http2Stream call = stalled.sent().peer().open(GET_ROOT, true);
        Http2Stream served = stalled.received().peer().accept().sendHeaders(STATUS_200, false);

        assertCarries(served.wire(), call.wire(), 1 << 20);
        assertThat(writer).isNotDone();
    }

    @Test
    void interimResponsesPassAheadOfTheFinalOne() throws IOException {
        Http2Stream call = openH2c().open(GET_ROOT, true);
        Http2Stream served = Http2Peer.server(acceptOrigin()).accept();
        List<String> hints = List.of(":status: 103", "link: </a.css>");

        served.sendHeaders(hints, false);

        assertThat(call.readHeaders()).isEqualTo(new HeaderBlock(hints, false));
        serve(served, call);
    }

    @Test
    void aCallerThatExpects100GetsItOnceTheRequestIsAllowed() throws IOException {
        Http2Stream call = openH2c().open(request("POST", "http", "shop.test", "/", "expect: 100-continue"), false);
        Http2Stream served = Http2Peer.server(acceptOrigin()).accept();

        assertThat(call.readHeaders().status()).isEqualTo(100);
        call.send("body").end();
        assertThat(served.readBody()).isEqualTo("body");
        serve(served, call);
    }

    @Test
    void anEarlyResponseArrivesWholeThoughTheOriginThenStopsTheUpload() throws IOException {
        Http2Stream call = openH2c().open(POST_ROOT, false).send("the start");
        Http2Stream served = Http2Peer.server(acceptOrigin()).accept();
        String overTheWindow = "x".repeat(270_000);

        served.sendHeaders(List.of(":status: 413"), false).send(overTheWindow).end();
        served.reset(Http2Error.NO_ERROR);
        served.peer().ping();

        assertThat(call.readHeaders().status()).isEqualTo(413);
        assertThat(call.readBody()).hasSameSizeAs(overTheWindow);
        assertThat(call.awaitReset()).isEqualTo(Http2Error.NO_ERROR);
    }

    @Test
    void aStreamThatTheOriginResetsUnansweredGets502AndSparesTheOthers() throws IOException {
        Http2Peer actor = openH2c();
        Http2Stream bystander = actor.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());
        Http2Stream served = origin.accept();
        Http2Stream call = actor.open(POST_ROOT, true);

        origin.accept().reset(Http2Error.INTERNAL_ERROR);

        assertThat(call.readHeaders().status()).isEqualTo(502);
        serve(served, bystander);
    }

    @Test
    void aResponseCutShortByTheOriginsCloseIsReset() throws IOException {
        Http2Peer actor = openH2c();
        Http2Stream call = actor.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());

        origin.accept().sendHeaders(STATUS_200, false).send("part");
        assertThat(call.wire().read(4)).isEqualTo("part");
        origin.wire().endOutput();

        call.wire().assertIsResetWithNothingSent();
        actor.ping();
    }

    @Test
    void aMalformedResponseGives502AndOneThatBeliesItsLengthIsReset() throws IOException {
        Http2Peer actor = openH2c();
        Http2Stream untrue = actor.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());

        Http2Stream served = origin.accept().sendHeaders(List.of(":status: 200", "content-length: 9"), false);
        assertThat(untrue.readHeaders().status()).isEqualTo(200);
        served.send("part").end();
        untrue.wire().assertIsReset();

        for (List<String> head : List.of(
                List.of("x-a: no status"),
                List.of(":status: 2x0"),
                List.of(":status: 101"),
                List.of(":status: 200", "x-a: 1\r\nx-b: 2"),
                List.of(":status: 200", "transfer-encoding: chunked"))) {
            Http2Stream call = actor.open(GET_ROOT, true);
            origin.accept().sendHeaders(head, false);
            assertThat(call.readHeaders().status()).as("%s", head).isEqualTo(502);
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAD, 200", "GET, 304"})
    void aResponseMayStateTheLengthOfABodyThatItLeavesOut(String method, int status) throws IOException {
        Http2Stream call = openH2c().open(request(method, "http", "shop.test", "/"), true);
        List<String> head = List.of(":status: " + status, "content-length: 99");

        Http2Peer.server(acceptOrigin()).accept().sendHeaders(head, true);

        assertThat(call.readHeaders()).isEqualTo(new HeaderBlock(head, true));
    }

    @Test
    void afterTheOriginsGoAwayItsStreamsFinishAndNewOnesGoElsewhere() throws IOException {
        Http2Peer actor = openH2c();
        Http2Stream first = actor.open(GET_ROOT, true);
        Http2Peer leaving = Http2Peer.server(acceptOrigin());
        Http2Stream served = leaving.accept();

        leaving.goAway(served.id());
        leaving.ping();

        Http2Stream second = actor.open(POST_ROOT, true);
        serve(Http2Peer.server(acceptOrigin()).accept(), second);
        serve(served, first);
    }

    @Test
    void anOriginThatDoesNotSpeakH2cGives502() throws IOException {
        Http2Stream call = openH2c().open(POST_ROOT, true);
        Wire origin = acceptOrigin();
        origin.readHead();

        origin.send("HTTP/1.1 505 HTTP Version Not Supported\r\nContent-Length: 0\r\n\r\n")
                .endOutput();

        assertThat(call.readHeaders().status()).isEqualTo(502);
    }

    @Test
    void headersMayBeLargeButNotOversized() throws IOException {
        Http2Peer actor = openH2c();
        String large = "x-big: " + "a".repeat(40_000);
        Http2Stream call = actor.open(request("GET", "http", "shop.test", "/", large), true);
        Http2Stream served = Http2Peer.server(acceptOrigin()).accept();
        assertThat(served.readHeaders().fields().contains(large)).isTrue();
        served.sendHeaders(List.of(":status: 200", large), true);
        assertThat(call.readHeaders().fields().contains(large)).isTrue();

        assertRefused(actor.open(request("GET", "http", "eu.shop.test", "/", large + "a".repeat(30_000)), true));
        assertThat(dialled).hasSize(1);
    }

    private Http2Peer openH2c() throws IOException {
        return Http2Peer.client(openTunnel(80));
    }

    private static void assertTrailersPass(Http2Stream from, Http2Stream to, List<String> trailers) throws IOException {
        from.sendHeaders(trailers, true);
        assertThat(to.readBody()).isEmpty();
        assertThat(to.readHeaders()).isEqualTo(new HeaderBlock(trailers, true));
    }
}
