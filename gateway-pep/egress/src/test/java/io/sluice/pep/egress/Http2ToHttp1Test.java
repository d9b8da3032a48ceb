package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.pep.testing.HeaderBlock;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An HTTP/2 caller whose origin picks HTTP/1.1, which must never read a request that no rule has checked. */
class Http2ToHttp1Test extends ProtocolFixture {
    private static final String UNCHECKED = "GET /unchecked HTTP/1.1\r\nHost: blog.test\r\n\r\n";

    private Http2Peer actor;

    @BeforeEach
    void openInterceptedHttp2() throws IOException {
        actor = Http2Peer.client(intercepted(openTunnel(443), "shop.test", H2));
    }

    @Test
    void headsAreTranslatedBothWays() throws IOException {
        Http2Stream call =
                actor.open(request("GET", "https", "shop.test", "/a?b=c", "cookie: a=1", "cookie: b=2"), true);
        Wire origin = acceptTlsOrigin(HTTP_1_1);

        assertThat(origin.readHead())
                .startsWith("GET /a?b=c HTTP/1.1\r\n")
                .containsIgnoringCase("\r\nhost: shop.test\r\n")
                .containsIgnoringCase("\r\ncookie: a=1; b=2\r\n")
                .doesNotContainIgnoringCase("transfer-encoding", "x-http2", "\r\n:");
        origin.send("HTTP/1.1 200 OK\r\nConnection: keep-alive, X-Hop\r\nX-Hop: 1\r\nKeep-Alive: timeout=5\r\n")
                .send("Set-Cookie: a=1\r\nSet-Cookie: b=2\r\nTransfer-Encoding: chunked\r\n\r\n")
                .send("2\r\nok\r\n0\r\nX-Sum: 7\r\n\r\n");

        assertThat(call.readHeaders().fields()).containsExactly(":status: 200", "set-cookie: a=1", "set-cookie: b=2");
        assertThat(call.readBody()).isEqualTo("ok");
        assertThat(call.readHeaders()).isEqualTo(new HeaderBlock(List.of("x-sum: 7"), true));
    }

    @Test
    void aBodyOfUnknownLengthIsChunkedWithItsTrailers() throws IOException {
        actor.open(post(), false).send(UNCHECKED).sendHeaders(List.of("x-sum: 7"), true);
        Wire origin = acceptTlsOrigin(HTTP_1_1);

        assertThat(origin.readHead())
                .containsIgnoringCase("transfer-encoding: chunked")
                .doesNotContainIgnoringCase("content-length");
        assertThat(origin.readChunks()).isEqualTo(UNCHECKED);
        assertThat(origin.readHead()).isEqualTo("x-sum: 7\r\n\r\n");
    }

    @Test
    void aBodyOnAGetIsFramedAndEndsTheConnectionsUse() throws IOException {
        actor.open(request("GET", "https", "shop.test", "/"), false)
                .send(UNCHECKED)
                .end();

        assertThat(acceptTlsOrigin(HTTP_1_1).readHead())
                .containsIgnoringCase("transfer-encoding: chunked")
                .containsIgnoringCase("connection: close");
    }

    @Test
    void aMalformedHeadReachesNoOrigin() throws IOException {
        for (List<String> head : List.of(
                post("x-a: 1\r\nx-b: 2"),
                post("x-a: 1\nx-b: 2"),
                post("x-a: 1\0"),
                post("x-a\r\nx-b: 2"),
                post("x a: 1"),
                post("X-Upper: 1"),
                post("transfer-encoding: chunked"),
                post("connection: content-length"),
                post("upgrade: websocket"),
                post("content-length: 1", "content-length: 2"),
                post("content-length: -1"),
                post("content-length: 0x1"),
                post("content-length: 5"),
                post("host: blog.test"),
                post("host: shop.test", "host: blog.test"),
                post(":path: /second"),
                post(":authority: blog.test"),
                post(":status: 200"),
                post(":other: 1"),
                request("GET /unchecked HTTP/1.1\r\nx:", "https", "shop.test", "/"),
                request("GET /unchecked", "https", "shop.test", "/"),
                request("GET", "https", "shop.test", "/ HTTP/1.1\r\nHost:blog.test\r\nx:"),
                request("GET", "https", "shop.test", "/a b"),
                request("GET", "https", "shop.test", "https://blog.test/"),
                request("GET", "https", "shop.test", ""),
                request("GET", "https", "shop.test\r\nx:1", "/"),
                request("GET", "https", "blog.test@shop.test", "/"),
                request("connect", "https", "shop.test", "blog.test:443"),
                List.of(":method: CONNECT", ":authority: shop.test:443"),
                List.of(":method: GET", ":scheme: https", ":path: /"),
                List.of(":method: GET", ":scheme: https", ":authority: shop.test"),
                List.of(":scheme: https", ":authority: shop.test", ":path: /"))) {
            Http2Stream call = actor.open(head, true);
            actor.ping();
            assertThat(resolved).as("names looked up for %s", head).isEmpty();
            assertRefused(call);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 500})
    void aBodyThatBeliesItsLengthIsResetOnBothSides(int declared) throws IOException {
        Http2Stream call = actor.open(post("content-length: " + declared), false);
        Wire origin = acceptTlsOrigin(HTTP_1_1);
        origin.readHead();

        call.send(UNCHECKED).end();

        assertRefused(call);
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        assertThatThrownBy(() -> origin.in().transferTo(received)).hasMessageContaining("reset");
        assertThat(received.size()).isLessThanOrEqualTo(declared);
    }

    @Test
    void aMalformedTrailerReachesNoOrigin() throws IOException {
        Http2Stream call = actor.open(post(), false).send("body");
        Wire origin = acceptTlsOrigin(HTTP_1_1);
        origin.readThrough("body\r\n");

        call.sendHeaders(List.of("x-sum: 7\r\n\r\n" + UNCHECKED), true);

        assertRefused(call);
        origin.assertIsResetWithNothingSent();
    }

    @Test
    void streamsAtOnceGetAConnectionEach() throws IOException {
        Http2Stream first = actor.open(post(), true);
        Wire one = acceptTlsOrigin(HTTP_1_1);
        one.readHead();
        Http2Stream second = actor.open(post(), true);
        Wire other = acceptTlsOrigin(HTTP_1_1);
        other.readHead();

        other.send(OK);
        assertOk(second);
        one.send("HTTP/1.1 204 No Content\r\n\r\n");
        assertThat(first.readHeaders().status()).isEqualTo(204);
        assertThat(first.readBody()).isEmpty();
    }

    @Test
    void theAnswerToAHeadKeepsItsLengthAndHasNoBody() throws IOException {
        Http2Stream call = actor.open(request("HEAD", "https", "shop.test", "/"), true);
        Wire origin = acceptTlsOrigin(HTTP_1_1);
        origin.readHead();

        origin.send("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n");

        assertThat(call.readHeaders().fields()).contains("content-length: 99");
        assertThat(call.readBody()).isEmpty();
    }

    @Test
    void eventsInAResponseThatEndsWithItsConnectionArriveOneByOne() throws IOException {
        Http2Stream call = actor.open(request("GET", "https", "shop.test", "/"), true);
        Wire origin = acceptTlsOrigin("");
        origin.readHead();
        origin.send("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n");
        assertThat(call.readHeaders().status()).isEqualTo(200);

        origin.send("data: 1\n\n");
        assertThat(call.wire().readThrough("\n\n")).isEqualTo("data: 1\n\n");
        origin.send("data: 2\n\n").endOutput();
        assertThat(call.readBody()).isEqualTo("data: 2\n\n");
    }

    @Test
    void aConnectionThatAnsweredBeforeTheBodyEndedIsNotUsedAgain() throws IOException {
        Http2Stream call = actor.open(post("content-length: 500"), false).send("the start");
        Wire origin = acceptTlsOrigin(HTTP_1_1);
        origin.readThrough("the start");

        origin.send(OK);
        assertOk(call);

        actor.open(request("GET", "https", "shop.test", "/next"), true);
        assertThat(acceptTlsOrigin(HTTP_1_1).readHead()).startsWith("GET /next ");
    }

    private static List<String> post(String... fields) {
        return request("POST", "https", "shop.test", "/", fields);
    }
}
