package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.audit.AuditRecord;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** P12: what each decision and each cut leaves behind. The fixture checks every record against the counters. */
class AuditTrailTest extends ProtocolFixture {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            B1  | http(*.shop.test) , http(eu.shop.test)   | eu.shop.test | 1
            B2  | http(*) , http(*.shop.test)              | eu.shop.test | 1
            B5  | http(* eu.shop.test) , http(*.shop.test) | eu.shop.test | 0
            B7  | http(*.shop.test) , http(*.shop.test)    | eu.shop.test | 0
            B8  | none() , http(shop.test)                 | shop.test    | 1
            B9  | http(ok.test NO.test)                    | ok.test      | 0
            B10 | http(ok.test NO.test)                    | no.test      | -1
            """)
    void aRequestsRecordNamesTheRuleThatWon(String id, String policy, String host, int rule) throws IOException {
        policies.grant(policy);
        Wire actor = openTunnel(80).send(get(host));
        if (rule >= 0) {
            serve(acceptOrigin(), actor);
        } else {
            assertThat(actor.readMessage().status()).isEqualTo(403);
        }

        assertTrail("connect allowed", rule >= 0 ? "http allowed" : "http no_rule");
        assertLast(host, 80, rule);
    }

    @ParameterizedTest
    @EnumSource(Outer.class)
    void aDeniedServerNameIsRecordedThoughTheActorSeesOnlyAClose(Outer outer) throws IOException {
        Instant before = Instant.now();
        openTunnel(outer, 443).send(Hellos.forName("blog.test")).assertEnds();

        assertTrail("connect allowed", "tls no_rule");
        assertLast("blog.test", 443, -1);
        assertThat(last().reason()).contains("blog.test");
        assertThat(last().time()).isBetween(before, Instant.now());
    }

    @Test
    void anInterceptedTunnelRecordsItsHelloAndEachRequest() throws IOException {
        Http2Peer actor = Http2Peer.client(intercepted(openTunnel(443), "shop.test", H2));
        Http2Stream call = actor.open(request("GET", "https", "eu.shop.test", "/"), true);
        serve(Http2Peer.server(acceptTlsOrigin(H2)).accept(), call);
        actor.open(request("GET", "https", "blog.test", "/"), true).readHeaders();

        assertTrail("connect allowed", "tls allowed", "http allowed", "http no_rule");
        assertThat(audit.subList(1, 4))
                .extracting(AuditRecord::host, AuditRecord::rule)
                .containsExactly(tuple("shop.test", 1), tuple("eu.shop.test", 1), tuple("blog.test", -1));
    }

    @Test
    void aRefusedConnectNamesTheActorAndNoGeneration() throws IOException {
        Http2Peer connection = connectHttp2();
        policies.refuse(Refusal.NO_POLICY);
        sendConnect(connection, 80).readHeaders();
        policies.refuse(Refusal.STALE);
        sendConnect(443).readMessage();

        assertTrail("connect no_policy", "connect policy_unavailable");
        assertThat(audit)
                .extracting(AuditRecord::actor, AuditRecord::generation, AuditRecord::port, AuditRecord::reason)
                .containsExactly(
                        tuple(ACTOR, null, 80, Refusal.NO_POLICY.reason()),
                        tuple(ACTOR, null, 443, Refusal.STALE.reason()));
    }

    @Test
    void aCertificateThatNamesNoActorIsRecordedWithoutOne() throws IOException {
        sendConnect(connectHttp2(ORIGIN_TLS), 80).readHeaders();

        assertTrail("connect certificate");
        assertThat(last().actor()).isNull();
        assertThat(last().reason()).isNotBlank();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http bad_host  | GET / HTTP/1.1~Host: sh op.test~~
            http malformed | POST / HTTP/1.1~Host: shop.test~Content-Length: 1~Transfer-Encoding: chunked~~
            http malformed | GET / HTTP/1.1~Host: shop.test~Host: blog.test~~
            """)
    void aRequestThatNamesNoValidHostIsRecordedWithItsReason(String summary, String request) throws IOException {
        openTunnel(80).send(request.replace("~", "\r\n")).readMessage();

        assertTrail("connect allowed", summary);
        assertLast(null, 80, -1);
        assertThat(last().reason()).isNotBlank();
    }

    @Test
    void aMalformedStreamIsRecordedInsideATunnelAndOutside() throws IOException {
        Http2Peer connection = connectHttp2();
        assertRefused(connection.open(List.of(":method: CONNECT", ":authority: shop.test:80", "X-Upper: 1"), false));
        Http2Peer actor = Http2Peer.client(openStream(connection, 80).wire());
        assertRefused(actor.open(request("GET", "http", "shop.test", "/", "x-a: 1\r\nx-b: 2"), true));
        assertRefused(actor.open(request("GET", "http", "shop.test", "/a b"), true));

        assertTrail("connect malformed", "connect allowed", "http malformed", "http malformed");
    }

    @Test
    void anUnknownProtocolIsRecorded() throws IOException {
        openTunnel(80).send(new byte[] {0, 0, 0, 8}).readMessage();

        assertTrail("connect allowed", "first_bytes malformed");
        assertLast(null, 80, -1);
    }

    @Test
    void anAllowedNameAtAForbiddenAddressIsOneDenial() throws IOException {
        config = config.withHost("shop.test", LOOPBACK);
        openTunnel(80).send(GET).readMessage();

        assertTrail("connect allowed", "http forbidden_address");
        assertLast("shop.test", 80, 0);
        assertThat(dialled).isEmpty();
    }

    @Test
    void streamsThatWaitForOneFailingLookupAreEachRecorded() throws IOException {
        config = config.withNameLookup((loop, name) -> loop.newFailedFuture(new UnknownHostException(name)));
        Http2Peer actor = Http2Peer.client(openTunnel(80));

        for (Http2Stream call : List.of(actor.open(GET_ROOT, true), actor.open(GET_ROOT, true))) {
            assertThat(call.readHeaders().status()).isEqualTo(503);
        }

        assertTrail("connect allowed", "http unresolved", "http unresolved");
    }

    @ParameterizedTest
    @EnumSource(Revocation.class)
    void aCutNamesItsCauseItsGenerationAndWhereTheTunnelLed(Revocation cause) throws IOException {
        Ends ends = openRelay(connectHttp2());

        policies.revoke(cause);
        ends.actor().assertIsReset();

        assertTrail("connect allowed", "tls allowed", "cut " + cause.name().toLowerCase(Locale.ROOT));
        assertThat(last().stage()).isNull();
        assertThat(last())
                .extracting(AuditRecord::actor, AuditRecord::generation, AuditRecord::host, AuditRecord::port)
                .containsExactly(ACTOR, policies.generation(), "shop.test", PASSTHROUGH_PORT);
    }

    /** Stopping first shows that no further record was on its way. */
    private void assertTrail(String... summaries) {
        await().until(() -> audit.size() >= summaries.length);
        gateway().close();
        assertThat(audit).extracting(ProtocolFixture::summary).containsExactly(summaries);
    }

    private void assertLast(String host, int port, int rule) {
        assertThat(last())
                .extracting(
                        AuditRecord::event,
                        AuditRecord::actor,
                        AuditRecord::generation,
                        AuditRecord::host,
                        AuditRecord::port,
                        AuditRecord::rule)
                .containsExactly("decision", ACTOR, policies.generation(), host, port, rule);
    }

    private AuditRecord last() {
        return audit.getLast();
    }
}
