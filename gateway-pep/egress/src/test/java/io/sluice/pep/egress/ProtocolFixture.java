package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.egress.audit.AuditRecord;
import io.sluice.pep.egress.intercept.Interceptor;
import io.sluice.pep.egress.intercept.OriginTls;
import io.sluice.pep.testing.HeaderBlock;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.provider.Arguments;

/**
 * A gateway that intercepts TLS and keeps an audit trail, with the means to reach it by every nesting of protocols.
 *
 * <p>P12: every test ends by checking that the trail and the counters agree, one record to one increment.
 */
abstract class ProtocolFixture extends GatewayFixture {
    static final String H2 = "h2";
    static final String HTTP_1_1 = "http/1.1";
    static final List<String> STATUS_200 = List.of(":status: 200");
    static final List<String> GET_ROOT = request("GET", "http", "shop.test", "/");
    static final List<String> POST_ROOT = request("POST", "http", "shop.test", "/");
    static final long ENDLESS = 1L << 30;
    static final int PASSTHROUGH_PORT = 8443;
    static final CertificateAuthority INTERCEPTION_CA = CertificateAuthority.create("interception root");
    static final SSLContext TRUSTING_INTERCEPTION = context(INTERCEPTION_CA.credential(), INTERCEPTION_CA);
    static final SSLContext ORIGIN_TLS = presenting(CA.issueService(
            "spiffe://test/origin", List.of("shop.test", "*.shop.test", "blog.test", "a.test", "b.test"), HOUR));
    private static final Interceptor INTERCEPTOR = Interceptor.of(INTERCEPTION_CA);
    private static final OriginTls TRUSTING_ORIGINS =
            OriginTls.trusting(List.of(CA.credential().leaf()));

    /** How the CONNECT is sent. */
    enum Outer {
        HTTP1,
        HTTP2
    }

    /** What a tunnel carries. */
    enum Kind {
        PASSTHROUGH,
        HTTP1,
        H2C,
        INTERCEPTED_HTTP1,
        INTERCEPTED_H2,
        INTERCEPTED_H2_TO_HTTP1
    }

    /** An origin's end of TLS, with what the gateway's ClientHello said. */
    record TlsOrigin(Wire wire, List<String> serverNames, List<String> offered) {}

    /** One request, whatever carries it. The wires carry its bodies, and a stream is null on a side without HTTP/2. */
    record Call(Kind kind, Wire actor, Wire origin, Http2Stream sent, Http2Stream received) {
        void endRequest() throws IOException {
            if (sent != null) {
                sent.end();
            }
        }

        void respond(long length) throws IOException {
            if (kind == Kind.PASSTHROUGH) {
                return;
            }
            if (received != null) {
                received.sendHeaders(List.of(":status: 200", "content-length: " + length), false);
            } else {
                origin.send("HTTP/1.1 200 OK\r\nContent-Length: " + length + "\r\n\r\n");
            }
            assertThat(sent != null ? sent.readHeaders().status() : new Wire.Message(actor.readHead(), "").status())
                    .isEqualTo(200);
        }

        void endResponse() throws IOException {
            if (received != null) {
                received.end();
            }
        }
    }

    final List<AuditRecord> audit = new CopyOnWriteArrayList<>();

    @BeforeEach
    void interceptAndAudit() {
        policies.grant("http(shop.test *.shop.test) , https(shop.test *.shop.test) , pass(shop.test; 8443)");
        config = config.withPooling(new Pooling(HOUR, HOUR, HOUR))
                .withInterceptor(INTERCEPTOR)
                .withOriginTls(TRUSTING_ORIGINS)
                .withAudit(audit::add);
    }

    @AfterEach
    void checkThatTheTrailMatchesTheCounters() {
        gateway().close();
        Map<String, Long> recorded = new HashMap<>();
        audit.forEach(record -> recorded.merge(summary(record), 1L, Long::sum));
        Map<String, Long> counted = new HashMap<>();
        meters.find("sluice.egress.decisions")
                .counters()
                .forEach(counter -> counted.put(
                        counter.getId().getTag("stage") + " " + counter.getId().getTag("outcome"),
                        (long) counter.count()));
        meters.find("sluice.egress.cuts")
                .counters()
                .forEach(counter -> counted.put("cut " + counter.getId().getTag("cause"), (long) counter.count()));
        counted.values().removeIf(count -> count == 0);
        assertThat(recorded).as("audit records, against the counters").isEqualTo(counted);
    }

    /** Such as {@code http no_rule} or {@code cut replaced}. */
    static String summary(AuditRecord record) {
        return (record.event().equals("cut") ? "cut" : record.stage()) + " " + record.outcome();
    }

    static Stream<Arguments> everyKind() {
        return Stream.of(Outer.values())
                .flatMap(outer -> Stream.of(Kind.values()).map(kind -> arguments(outer, kind)));
    }

    Http2Peer connectHttp2() throws IOException {
        return connectHttp2(ACTOR_TLS);
    }

    Http2Peer connectHttp2(SSLContext identity) throws IOException {
        return Http2Peer.client(handshake(reachGateway(null), identity, "localhost", H2));
    }

    static Http2Stream sendConnect(Http2Peer connection, int port) throws IOException {
        return connection.open(List.of(":method: CONNECT", ":authority: 192.0.2.1:" + port), false);
    }

    static Http2Stream openStream(Http2Peer connection, int port) throws IOException {
        Http2Stream tunnel = sendConnect(connection, port);
        HeaderBlock answer = tunnel.readHeaders();
        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.endsStream()).isFalse();
        return tunnel;
    }

    Wire openTunnel(Outer outer, int port) throws IOException {
        return outer == Outer.HTTP1
                ? openTunnel(port)
                : openStream(connectHttp2(), port).wire();
    }

    Ends openRelay(Http2Peer connection) throws IOException {
        return relay(openStream(connection, PASSTHROUGH_PORT).wire());
    }

    static Wire intercepted(Wire tunnel, String serverName, String protocol) throws IOException {
        return handshake(tunnel, TRUSTING_INTERCEPTION, serverName, protocol);
    }

    /** Verifies the server's chain and name, and that it agrees to {@code protocol}. */
    static Wire handshake(Wire wire, SSLContext context, String serverName, String protocol) throws IOException {
        SSLSocket tls = wire.layerTls(context, serverName);
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        parameters.setApplicationProtocols(new String[] {protocol});
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        assertThat(tls.getApplicationProtocol()).isEqualTo(protocol);
        return wire.through(tls);
    }

    Wire acceptTlsOrigin(String protocol) throws IOException {
        return acceptTlsOrigin(ORIGIN_TLS, protocol).wire();
    }

    /** An empty {@code protocol} leaves ALPN unanswered. */
    TlsOrigin acceptTlsOrigin(SSLContext context, String protocol) throws IOException {
        Wire tcp = acceptOrigin();
        SSLSocket tls = tcp.layerTls(context, "gateway");
        List<String> offered = new ArrayList<>();
        List<String> serverNames = new ArrayList<>();
        tls.setUseClientMode(false);
        tls.setHandshakeApplicationProtocolSelector((socket, protocols) -> {
            offered.addAll(protocols);
            ((ExtendedSSLSession) socket.getHandshakeSession())
                    .getRequestedServerNames()
                    .forEach(name -> serverNames.add(((SNIHostName) name).getAsciiName()));
            return protocol;
        });
        tls.startHandshake();
        return new TlsOrigin(tcp.through(tls), serverNames, offered);
    }

    /** Sends the head of a POST, which the origin reads. A passthrough has no heads, and is just opened. */
    Call post(Outer outer, Kind kind, long length) throws IOException {
        if (kind == Kind.PASSTHROUGH) {
            Ends ends = relay(openTunnel(outer, PASSTHROUGH_PORT));
            return new Call(kind, ends.actor(), ends.origin(), null, null);
        }
        boolean tls = kind != Kind.HTTP1 && kind != Kind.H2C;
        boolean fromHttp2 = kind != Kind.HTTP1 && kind != Kind.INTERCEPTED_HTTP1;
        boolean toHttp2 = kind == Kind.H2C || kind == Kind.INTERCEPTED_H2;
        Wire actor = tls
                ? intercepted(openTunnel(outer, 443), "shop.test", fromHttp2 ? H2 : HTTP_1_1)
                : openTunnel(outer, 80);
        Http2Stream sent = null;
        if (fromHttp2) {
            sent = Http2Peer.client(actor)
                    .open(
                            request("POST", tls ? "https" : "http", "shop.test", "/", "content-length: " + length),
                            false);
        } else {
            actor.send("POST / HTTP/1.1\r\nHost: shop.test\r\nContent-Length: " + length + "\r\n\r\n");
        }
        Wire origin = tls ? acceptTlsOrigin(toHttp2 ? H2 : HTTP_1_1) : acceptOrigin();
        Http2Stream received = null;
        if (toHttp2) {
            received = Http2Peer.server(origin).accept();
            assertThat(received.readHeaders().fields()).contains(":method: POST");
        } else {
            assertThat(origin.readHead()).startsWith("POST / HTTP/1.1\r\n");
        }
        return new Call(kind, fromHttp2 ? sent.wire() : actor, toHttp2 ? received.wire() : origin, sent, received);
    }

    /** A tunnel in which the Actor has the head of a response of that length, and none of its body. */
    Call download(Outer outer, Kind kind, long length) throws IOException {
        Call call = post(outer, kind, 2);
        call.actor().send("up");
        call.endRequest();
        assertThat(call.origin().read(2)).isEqualTo("up");
        call.respond(length);
        return call;
    }

    static List<String> request(String method, String scheme, String authority, String path, String... more) {
        List<String> fields = new ArrayList<>(
                List.of(":method: " + method, ":scheme: " + scheme, ":authority: " + authority, ":path: " + path));
        fields.addAll(List.of(more));
        return fields;
    }

    /** Answers the next request on {@code origin}, and reads that answer at {@code actor}. */
    static void serve(Wire origin, Wire actor) throws IOException {
        origin.readMessage();
        origin.send(OK);
        assertThat(actor.readMessage().body()).isEqualTo("ok");
    }

    static void serve(Http2Stream origin, Http2Stream actor) throws IOException {
        origin.sendHeaders(STATUS_200, false).send("ok").end();
        assertOk(actor);
    }

    static void assertOk(Http2Stream actor) throws IOException {
        assertThat(actor.readHeaders().status()).isEqualTo(200);
        assertThat(actor.readBody()).isEqualTo("ok");
    }

    /** A malformed request may be answered or reset, as section 8.1.1 of RFC 9113 allows. */
    static void assertRefused(Http2Stream stream) throws IOException {
        try {
            assertThat(stream.readHeaders().status()).isBetween(400, 499);
        } catch (SocketException e) {
            assertThat(stream.awaitReset()).isNotEqualTo(Http2Error.NO_ERROR);
        }
    }

    static void assertFlows(Ends ends) throws IOException {
        ends.actor().send("ping");
        assertThat(ends.origin().read(4)).isEqualTo("ping");
        ends.origin().send("pong");
        assertThat(ends.actor().read(4)).isEqualTo("pong");
    }

    /** Sends that many random bytes while the other end reads them. */
    void assertCarries(Wire from, Wire to, int length) throws Exception {
        byte[] payload = new byte[length];
        new Random(length).nextBytes(payload);
        Future<?> sent = inBackground(() -> from.send(payload));
        assertThat(Arrays.mismatch(to.in().readNBytes(length), payload))
                .as("the first byte that differs")
                .isEqualTo(-1);
        sent.get();
    }

    private static SSLContext context(Credential credential, CertificateAuthority trusted) {
        return MutualTls.of(credential, List.of(trusted.credential().leaf())).jdkContext();
    }
}
