package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.testing.Wire;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardingTest extends GatewayFixture {
    private static final String POST = "POST / HTTP/1.1\r\nHost: shop.test\r\n";
    private static final String CHUNKED = "Transfer-Encoding: chunked\r\n\r\n";

    @Test
    void pipelinedRequestsAreEachCheckedAndAnsweredInOrder() throws IOException {
        Ends ends = openExchange(
                GET + GET.replace("shop", "evil") + GET.replace("/ ", "/again ") + GET.replace("shop", "eu.shop"));
        ends.origin().send(OK);
        assertThat(ends.origin().readHead()).startsWith("GET /again ");
        ends.origin().send(OK.replace("ok", "#3"));
        Wire second = acceptOrigin();
        assertThat(second.readHead()).contains("Host: eu.shop.test");
        second.send(OK.replace("ok", "#4"));

        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
        assertThat(ends.actor().readMessage().body())
                .isEqualTo("egress denied: no rule allows HTTP to evil.test on port 80\n");
        assertThat(ends.actor().readMessage().body()).isEqualTo("#3");
        assertThat(ends.actor().readMessage().body()).isEqualTo("#4");
        assertThat(resolved).containsExactly("shop.test", "eu.shop.test");
        assertThat(policies.askedAbout).hasSize(1);
        assertThat(decisions("http", "allowed")).isEqualTo(3);
        assertThat(decisions("http", "no_rule")).isEqualTo(1);
    }

    @Test
    void aKeptConnectionIsClosedAfterTheActorsLastTunnel() throws IOException {
        Ends first = openKeptConnection();

        first.actor().endOutput();

        first.origin().assertEnds();
    }

    @Test
    void bodiesStreamBothWaysAtOnceWithTheirTrailers() throws IOException {
        Ends ends = openExchange(POST + CHUNKED + "3\r\none\r\n");
        assertThat(ends.origin().readThrough("one\r\n")).isEqualTo("3\r\none\r\n");
        ends.origin().send("HTTP/1.1 200 OK\r\n" + CHUNKED + "5\r\nearly\r\n");
        ends.actor().readHead();
        assertThat(ends.actor().readThrough("early\r\n")).isEqualTo("5\r\nearly\r\n");

        ends.actor().send("3\r\ntwo\r\n0\r\nX-Sum: 1\r\n\r\n");
        assertThat(ends.origin().readChunks()).isEqualTo("two");
        assertThat(ends.origin().readHead()).isEqualTo("X-Sum: 1\r\n\r\n");
        ends.origin().send("0\r\nX-Sum: 2\r\n\r\n");
        assertThat(ends.actor().readHead()).isEqualTo("0\r\nX-Sum: 2\r\n\r\n");
    }

    @Test
    void theGatewayAnswersAnExpectationThatTheOriginNeverSees() throws IOException {
        Ends ends = new Ends(
                openTunnel(80).send(POST + "Expect: 100-continue\r\nContent-Length: 4\r\n\r\n"), acceptOrigin());
        assertThat(ends.origin().readHead()).isEqualTo(POST + "Content-Length: 4\r\n\r\n");
        assertThat(ends.actor().readMessage().status()).isEqualTo(100);

        ends.actor().send("body");
        assertThat(ends.origin().read(4)).isEqualTo("body");
        ends.origin().send(OK);
        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
    }

    @Test
    void anOriginThatRefusesABodyEarlyIsHeard() throws IOException {
        Ends ends = openExchange(POST + "Content-Length: 1000000\r\n\r\nthe start");
        ends.origin().send("HTTP/1.1 413 Too Large\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");

        assertThat(ends.actor().readHead()).startsWith("HTTP/1.1 413").contains("connection: close");
        ends.actor().assertEnds();
    }

    @Test
    void aDeniedRequestIsNotToldToContinue() throws IOException {
        Wire actor = openTunnel(80).send(POST.replace("shop", "evil") + "Expect: 100-continue\r\n" + CHUNKED);

        assertThat(actor.readMessage().status()).isEqualTo(403);
    }

    @Test
    void anOriginThatAnswersEarlyAndStaysOpenGetsNoMoreOfTheBody() throws IOException {
        Ends ends = openExchange(POST + "Content-Length: " + GET.length() + "\r\n\r\n");
        ends.origin().send("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n");
        assertThat(ends.actor().readHead()).startsWith("HTTP/1.1 413").contains("connection: close");

        ends.actor().send(GET.replace("shop", "evil"));

        ends.origin().assertIsResetWithNothingSent();
        ends.actor().assertEnds();
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "HEAD", "DELETE"})
    void aBodyThatAnOriginMightIgnoreIsTheLastThingOnItsConnection(String method) throws IOException {
        Wire actor = openTunnel(80).send(POST.replace("POST", method) + "Content-Length: 2\r\n\r\nhi" + GET);
        Wire origin = acceptOrigin();
        Wire.Message request = origin.readMessage();
        assertThat(request.head()).contains("connection: close");
        assertThat(request.body()).isEqualTo("hi");

        origin.send("HTTP/1.1 204 No Content\r\n\r\n").assertEnds();

        assertThat(actor.readMessage().status()).isEqualTo(204);
        assertThat(acceptOrigin().readHead()).isEqualTo(GET);
    }

    @ParameterizedTest
    @ValueSource(strings = {OK, "HTTP/1.1 2", "x"})
    void whatAnOriginSendsBeyondItsResponseNeverAnswersTheNextRequest(String extra) throws IOException {
        Ends ends = openExchange(GET + GET);
        ends.origin().send(OK + extra).assertEnds();
        Wire second = acceptOrigin();
        second.readHead();
        second.send(OK.replace("ok", "#2"));

        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
        assertThat(ends.actor().readMessage().body()).isEqualTo("#2");
    }

    @Test
    void aKeptConnectionIsDroppedAtItsFirstUnaskedByte() throws IOException {
        Ends ends = openKeptConnection();

        ends.origin().send("HTTP/1.1 2").assertIsResetWithNothingSent();

        ends.actor().send(GET);
        assertThat(acceptOrigin().readHead()).isEqualTo(GET);
    }

    @Test
    void aRequestInsideADeniedBodyIsNeverRead() throws IOException {
        Wire actor = openTunnel(80)
                .send(POST.replace("shop", "evil") + "Content-Length: " + GET.length() + "\r\n\r\n" + GET);

        assertThat(actor.readMessage().status()).isEqualTo(403);
        actor.assertEnds();
        assertThat(dialled).isEmpty();
    }

    @Test
    void responsesWithoutABodyKeepTheConnectionInStep() throws IOException {
        String head = GET.replace("GET", "HEAD");
        Ends ends = openExchange(head + head.replace("shop", "evil") + GET + GET);
        ends.origin().send("HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n").readHead();
        ends.origin().send("HTTP/1.1 304 Not Modified\r\n\r\n").readHead();
        ends.origin().send(OK);

        assertThat(ends.actor().readHead()).isEqualTo("HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n");
        assertThat(ends.actor().readHead()).startsWith("HTTP/1.1 403");
        assertThat(ends.actor().readHead()).isEqualTo("HTTP/1.1 304 Not Modified\r\n\r\n");
        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
    }

    @Test
    void hopByHopHeadersAreDroppedButCannotTakeTheHostOrTheFramingWithThem() throws IOException {
        Wire actor = openTunnel(80)
                .send(POST + "Connection: X-Hop, Host, Content-Length\r\nX-Hop: 1\r\nKeep-Alive: 5\r\n"
                        + "Proxy-Authorization: Basic eA==\r\nX-Kept: 1\r\nContent-Length: 2\r\n\r\nhi");
        Wire origin = acceptOrigin();

        assertThat(origin.readMessage())
                .isEqualTo(new Wire.Message(POST + "X-Kept: 1\r\nContent-Length: 2\r\n\r\n", "hi"));
        origin.send("HTTP/1.1 200 OK\r\nConnection: close, X-Hop\r\nX-Hop: 1\r\nContent-Length: 0\r\n\r\n");
        assertThat(actor.readHead()).isEqualTo("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");

        actor.send(GET);
        assertThat(acceptOrigin().readHead()).isEqualTo(GET);
    }

    @ParameterizedTest
    @CsvSource({"http://shop.test/a?b, /a?b", "HTTP://SHOP.test:80, /", "http://shop.test?b, /?b"})
    void anAbsoluteTargetThatAgreesWithHostBecomesAPath(String target, String path) throws IOException {
        openTunnel(80).send(GET.replace(" / ", " " + target + " "));

        assertThat(acceptOrigin().readHead()).isEqualTo(GET.replace(" / ", " " + path + " "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            403; GET http://evil.test/ HTTP/1.1|Host: shop.test
            403; GET http://shop.test/ HTTP/1.1|Host: evil.test
            403; GET http://shop.test@evil.test/ HTTP/1.1|Host: shop.test
            400; GET https://shop.test/ HTTP/1.1|Host: shop.test
            400; GET evil.test/ HTTP/1.1|Host: shop.test
            400; GET / HTTP/1.1|Host: shop.test|Host: evil.test
            400; GET / HTTP/1.1|Host: shop.test|Host : evil.test
            400; POST / HTTP/1.1|Host: shop.test|Content-Length: 4|Transfer-Encoding: chunked
            400; POST / HTTP/1.1|Host: shop.test|Content-Length: 4|Content-Length: 5
            400; POST / HTTP/1.0|Host: shop.test|Content-Length: 4|Content-Length: 5
            400; POST / HTTP/1.1|Host: shop.test|Content-Length: +4
            400; POST / HTTP/1.1|Host: shop.test|Transfer-Encoding: gzip
            400; POST / HTTP/1.1|Host: shop.test|Transfer-Encoding: gzip, chunked
            400; POST / HTTP/1.1|Host: shop.test|Transfer-Encoding: chunked|Transfer-Encoding: chunked
            400; POST / HTTP/1.0|Host: shop.test|Transfer-Encoding: chunked
            400; GET / HTTP/2.0|Host: shop.test
            403; GET / HTTP/1.1|Host: shop.test|Connection: Upgrade|Upgrade: websocket
            403; GET / HTTP/1.1|Host: shop.test|Sec-WebSocket-Key1: 1|Sec-WebSocket-Key2: 2
            403; CONNECT shop.test:80 HTTP/1.1|Host: shop.test
            """)
    void aRequestWithMoreThanOneReadingEndsTheTunnel(int status, String lines) throws IOException {
        Wire actor = openTunnel(80).send(lines.replace("|", "\r\n") + "\r\n\r\n" + GET);

        assertThat(actor.readMessage().status()).isEqualTo(status);
        actor.assertEnds();
        assertThat(dialled).isEmpty();
    }

    @Test
    void anOversizedHeadIsRefused() throws IOException {
        Wire longLine = openTunnel(80).send("GET /" + "a".repeat(17 * 1024) + " HTTP/1.1\r\n");
        Wire longHeader = openTunnel(80).send(POST + "X-Big: " + "a".repeat(65 * 1024) + "\r\n\r\n");

        assertThat(longLine.readMessage().status()).isEqualTo(414);
        assertThat(longHeader.readMessage().status()).isEqualTo(431);
    }

    @Test
    void aBrokenChunkNeverLooksLikeTheEndOfTheBody() throws IOException {
        Ends ends = openExchange(POST + CHUNKED);
        ends.actor().send("zz\r\n");

        assertThat(ends.actor().readMessage().status()).isEqualTo(400);
        ends.origin().assertIsResetWithNothingSent();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "nonsense\r\n\r\n",
                "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n",
                "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
            })
    void anOriginWithoutAUsableAnswerGives502(String answer) throws IOException {
        Ends ends = openExchange(GET);
        ends.origin().send(answer).endOutput();

        assertThat(ends.actor().readMessage().status()).isEqualTo(502);
    }

    @Test
    void aResponseThatTheOriginCutsShortIsResetForTheActor() throws IOException {
        Ends withLength = openExchange(GET);
        withLength.origin().send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf");
        withLength.actor().readThrough("half");
        withLength.origin().endOutput();
        withLength.actor().assertIsResetWithNothingSent();

        Ends untilClose = openExchange(GET);
        untilClose.origin().send("HTTP/1.1 200 OK\r\n\r\nhalf");
        untilClose.actor().readThrough("half");
        untilClose.origin().reset();
        untilClose.actor().assertIsResetWithNothingSent();
    }

    @Test
    void aPostOnAKeptConnectionThatClosesUnansweredGets502AndIsNotRepeated() throws IOException {
        Ends ends = openExchange(GET + POST + "Content-Length: 0\r\n\r\n");
        ends.origin().send(OK).readHead();
        ends.origin().close();

        assertThat(ends.actor().readMessage().body()).isEqualTo("ok");
        assertThat(ends.actor().readMessage().status()).isEqualTo(502);
        ends.actor().assertEnds();
        assertThat(dialled).hasSize(1);
    }

    @Test
    void anHttp10ClientGetsNeitherChunksNorInterimResponses() throws IOException {
        Ends ends = openExchange(GET.replace("1.1", "1.0"));
        ends.origin().send("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n" + CHUNKED + "2\r\nok\r\n0\r\n\r\n");

        assertThat(ends.actor().read(1000)).isEqualTo("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\nok");
    }
}
