package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import com.google.common.net.InetAddresses;
import io.sluice.pep.egress.audit.AuditRecord;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code https} rules through sockets. */
class InterceptionTest extends ProtocolFixture {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            C1  | https(shop.test)                | shop.test    | shop.test    | 443   | 0
            C3  | https(shop.test; 7443 9443)     | shop.test    | shop.test    | 9443  | 0
            C4  | https(shop.test; all)           | shop.test    | shop.test    | 20000 | 0
            C8  | M                               | eu.shop.test | eu.shop.test | 443   | 2
            C10 | M                               | blog.test    | blog.test    | 443   | 0
            D1  | https(a.test)                   | a.test       | a.test       | 443   | 0
            D2  | https(a.test) , https(b.test)   | a.test       | b.test       | 443   | 1
            D4  | http(a.test) , https(a.test)+fx | a.test       | a.test       | 443   | 1
            """)
    void theHostPicksTheRuleAndTheOrigin(String id, String policy, String serverName, String host, int port, int rule)
            throws IOException {
        policies.grant(policy.equals("M") ? MIXED : policy);
        Wire actor = intercepted(openTunnel(port), serverName, HTTP_1_1).send(get(host));

        TlsOrigin origin = acceptTlsOrigin(ORIGIN_TLS, HTTP_1_1);
        serve(origin.wire(), actor);

        assertThat(origin.serverNames()).containsExactly(host);
        assertThat(resolved).containsExactly(host);
        assertThat(dialled).singleElement().hasToString("/203.0.113.7:" + port);
        assertThat(audit)
                .filteredOn(record -> summary(record).equals("http allowed"))
                .extracting(AuditRecord::rule)
                .containsExactly(rule);
    }

    // D4: no provider is configured, so the rule's effect shows as a failure.
    @Test
    void theEffectsAreThoseOfTheHttpsRule() throws IOException {
        policies.grant("http(a.test) , https(a.test)+fx");
        Wire actor = intercepted(openTunnel(443), "a.test", HTTP_1_1);

        actor.send("GET / HTTP/1.1\r\nHost: a.test\r\nX-Key: placeholder\r\n\r\n");

        assertThat(actor.readMessage().status()).isEqualTo(500);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            D3                        | https(a.test)                     | z.test
            an http rule is no help   | https(a.test) , http(z.test; 443) | z.test
            nor is a passthrough rule | https(a.test) , pass(z.test; 443) | z.test
            nor one for another port  | https(a.test) , https(z.test; 80) | z.test
            """)
    void aHostWithoutAnHttpsRuleGets403(String id, String policy, String host) throws IOException {
        policies.grant(policy);
        Http2Peer connection = connectHttp2();

        Wire http1 = intercepted(openStream(connection, 443).wire(), "a.test", HTTP_1_1);
        assertThat(http1.send(get(host)).readMessage().status()).isEqualTo(403);
        Http2Peer http2 =
                Http2Peer.client(intercepted(openStream(connection, 443).wire(), "a.test", H2));
        assertThat(http2.open(request("GET", "https", host, "/"), true)
                        .readHeaders()
                        .status())
                .isEqualTo(403);

        assertThat(resolved).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            C2      | https(shop.test)             | shop.test | 9443
            C6      | http(shop.test)              | shop.test | 443
            D5, P10 | https(a.test)                | z.test    | 443
            D6      | https(*)                     |           | 443
            D7      | http(a.test) , https(b.test) | a.test    | 443
            """)
    void aServerNameWithoutARuleIsClosedOnWhateverTheConnectNamed(String id, String policy, String serverName, int port)
            throws IOException {
        policies.grant(policy);
        Http2Stream tunnel = connectHttp2().open(List.of(":method: CONNECT", ":authority: a.test:" + port), false);

        tunnel.wire()
                .send(serverName == null ? Hellos.withoutServerName() : Hellos.forName(serverName))
                .assertEnds();

        assertThat(resolved).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            C5 | pass(a.test; all) | a.test        | 9443
            C7 | M                 | pin.shop.test | 443
            D8 | pass(*; 443)      | a.test        | 443
            """)
    void aPassthroughShowsTheOriginsOwnCertificate(String id, String policy, String serverName, int port)
            throws Exception {
        policies.grant(policy.equals("M") ? MIXED : policy);
        Future<Wire> origin = inBackground(() -> acceptTlsOrigin(HTTP_1_1));

        Wire actor = handshake(openTunnel(Outer.HTTP2, port), ACTOR_TLS, serverName, HTTP_1_1);

        assertFlows(new Ends(actor, origin.get()));
        assertThat(decisions("http", "allowed")).isZero();
    }

    @Test
    void everyRequestOnAConnectionIsDecided() throws IOException {
        Wire actor = intercepted(openTunnel(443), "shop.test", HTTP_1_1);

        actor.send(GET + get("eu.shop.test") + get("blog.test"));

        serve(acceptTlsOrigin(HTTP_1_1), actor);
        serve(acceptTlsOrigin(HTTP_1_1), actor);
        assertThat(actor.readMessage().status()).isEqualTo(403);
        assertThat(resolved).containsExactly("shop.test", "eu.shop.test");
    }

    @Test
    void anOriginIsOfferedHttp2OnlyForACallerThatSpeaksIt() throws IOException {
        intercepted(openTunnel(443), "shop.test", HTTP_1_1).send(GET);
        assertThat(acceptTlsOrigin(ORIGIN_TLS, HTTP_1_1).offered()).containsExactly(HTTP_1_1);

        Http2Peer.client(intercepted(openTunnel(443), "shop.test", H2))
                .open(request("GET", "https", "eu.shop.test", "/"), true);
        assertThat(acceptTlsOrigin(ORIGIN_TLS, H2).offered()).containsExactly(H2, HTTP_1_1);
    }

    @Test
    void aCallerWithoutAlpnIsServedHttp1AndGetsAShortLivedLeaf() throws IOException {
        Wire tunnel = openTunnel(443);
        SSLSocket tls = tunnel.layerTls(TRUSTING_INTERCEPTION, "shop.test");
        Wire actor = tunnel.through(tls).send(GET);

        serve(acceptTlsOrigin(HTTP_1_1), actor);
        X509Certificate leaf = (X509Certificate) tls.getSession().getPeerCertificates()[0];
        assertThat(leaf.getNotAfter().toInstant()).isBefore(Instant.now().plus(HOUR));
    }

    @Test
    void anUpgradeOrAConnectInsideTlsGets403() throws IOException {
        for (String head : List.of(
                "GET / HTTP/1.1\r\nHost: shop.test\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n",
                connectTo("shop.test:443"))) {
            assertThat(intercepted(openTunnel(443), "shop.test", HTTP_1_1)
                            .send(head)
                            .readMessage()
                            .status())
                    .isEqualTo(403);
        }
        assertThat(dialled).isEmpty();
    }

    static Stream<Named<Credential>> untrustedOrigins() {
        Instant now = Instant.now();
        return Stream.of(
                named(
                        "another root",
                        CertificateAuthority.create("test root").issue(spec -> spec.host("eu.shop.test"))),
                named("the interception root", INTERCEPTION_CA.issue(spec -> spec.host("eu.shop.test"))),
                named("the server name, not the Host", CA.issue(spec -> spec.host("shop.test"))),
                named(
                        "expired",
                        CA.issue(spec ->
                                spec.host("eu.shop.test").validBetween(now.minus(HOUR), now.minusSeconds(600)))));
    }

    @ParameterizedTest
    @MethodSource("untrustedOrigins")
    void anOriginThatCannotProveItsNameIsSentNothing(Credential credential) throws IOException {
        Wire actor = intercepted(openTunnel(443), "shop.test", HTTP_1_1).send(get("eu.shop.test"));

        assertThatThrownBy(() -> acceptTlsOrigin(presenting(credential), HTTP_1_1))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(SocketTimeoutException.class);

        assertThat(actor.readMessage().status()).isEqualTo(502);
        assertThat(decisions("http", "untrusted_origin")).isEqualTo(1);
        assertThat(decisions("http", "allowed")).isZero();
    }

    @Test
    void aCallerThatRejectsTheLeafLeavesNothingHeld() throws IOException {
        Wire tunnel = openTunnel(443);

        assertThatThrownBy(() -> handshake(tunnel, ACTOR_TLS, "shop.test", H2)).isInstanceOf(SSLException.class);
        tunnel.close();

        awaitAllReleased();
        assertThat(dialled).isEmpty();
    }

    // P7
    @Tag("portable")
    @ParameterizedTest
    @EnumSource(Outer.class)
    void aResponseOutlivesTheCallersCloseNotify(Outer outer) throws IOException {
        Wire actor = intercepted(openTunnel(outer, 443), "shop.test", HTTP_1_1).send(GET);
        actor.endOutput();

        serve(acceptTlsOrigin(HTTP_1_1), actor);
        actor.assertEnds();
    }

    // P10
    @Test
    void rotatingDnsAnswersCauseNoDenial() throws IOException {
        AtomicInteger lookups = new AtomicInteger();
        config = config.withNameLookup((loop, name) ->
                loop.newSucceededFuture(List.of(InetAddresses.forString("203.0.113." + lookups.incrementAndGet()))));
        Wire actor = intercepted(openTunnel(443), "shop.test", HTTP_1_1);

        serve(sendAndAccept(actor, "shop.test"), actor);
        serve(sendAndAccept(actor, "eu.shop.test"), actor);

        assertThat(dialled).extracting(Object::toString).containsExactly("/203.0.113.1:443", "/203.0.113.2:443");
    }

    private Wire sendAndAccept(Wire actor, String host) throws IOException {
        actor.send(get(host));
        return acceptTlsOrigin(HTTP_1_1);
    }
}
