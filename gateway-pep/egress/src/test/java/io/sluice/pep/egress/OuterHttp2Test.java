package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.api.name.Generation;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.Credential;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CONNECT over HTTP/2, where each stream is a tunnel of its own. */
class OuterHttp2Test extends ProtocolFixture {
    // E1
    @Test
    void aStreamOpensOnAPortThatNoRuleCovers() throws IOException {
        policies.grant("http(shop.test)");
        openStream(connectHttp2(), 443);

        assertThat(policies.askedAbout).containsExactly(ACTOR);
        assertThat(openTunnels()).isEqualTo(1);
        assertThat(dialled).isEmpty();
    }

    // E2, E3, E4
    @Test
    void aRefusalReadsAsItDoesOverHttp1AndSparesTheConnection() throws IOException {
        Http2Peer connection = connectHttp2();
        for (Refusal refusal : Refusal.values()) {
            policies.refuse(refusal);
            assertSameRefusal(connection, refusal.httpStatus());
        }
        policies.grant("[]");
        assertSameRefusal(connection, 403);

        policies.grant("http(shop.test)");
        openStream(connection, 80);
    }

    @ParameterizedTest
    @MethodSource("io.sluice.pep.egress.ConnectTest#untrusted")
    void anUntrustedCertificateFailsTheHandshake(Credential credential) {
        assertThatThrownBy(() ->
                        sendConnect(connectHttp2(presenting(credential)), 80).readHeaders())
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(SocketTimeoutException.class);
        await().until(() -> decisions("connect", "certificate") == 1);
        assertThat(policies.askedAbout).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("io.sluice.pep.egress.ConnectTest#notAnActor")
    void aTrustedCertificateThatIsNotAnActorsIsRefused(Credential credential) throws IOException {
        Http2Stream stream = sendConnect(connectHttp2(presenting(credential)), 80);

        assertThat(stream.readHeaders().status()).isEqualTo(403);
        assertThat(stream.readBody()).hasLineCount(1).contains("certificate");
        assertThat(policies.askedAbout).isEmpty();
    }

    @Test
    void anythingButAWellFormedConnectIsRefused() throws IOException {
        Http2Peer connection = connectHttp2();

        assertThat(connection
                        .open(request("GET", "http", "shop.test:80", "/"), true)
                        .readHeaders()
                        .status())
                .isEqualTo(405);
        for (String target : List.of("shop.test", "shop.test:0", "shop.test:70000", ":80")) {
            Http2Stream stream = connection.open(List.of(":method: CONNECT", ":authority: " + target), false);
            assertThat(stream.readHeaders().status()).as(target).isEqualTo(403);
        }
        assertRefused(connection.open(List.of(":method: CONNECT"), false));
        assertRefused(connection.open(request("CONNECT", "http", "shop.test:80", "/"), false));
        assertRefused(connection.open(
                List.of(
                        ":method: CONNECT",
                        ":protocol: websocket",
                        ":scheme: http",
                        ":path: /",
                        ":authority: shop.test:80"),
                false));

        assertThat(policies.askedAbout).isEmpty();
        openStream(connection, 80);
    }

    @Test
    void oversizedHeadersOpenNothing() throws IOException {
        Http2Peer connection = connectHttp2();

        assertRefused(connection.open(
                List.of(":method: CONNECT", ":authority: shop.test:80", "x-big: " + "a".repeat(70_000)), false));
        assertThat(policies.askedAbout).isEmpty();
    }

    @Test
    void bytesAndAHalfCloseSentDuringTheLookupKeepTheirOrder() throws IOException {
        CompletableFuture<Void> answers = policies.delayAnswers();
        Http2Peer connection = connectHttp2();
        Http2Stream tunnel = sendConnect(connection, 80);
        tunnel.send(GET.substring(0, 9)).send(GET.substring(9)).end();
        connection.ping();
        answers.complete(null);

        assertThat(tunnel.readHeaders().status()).isEqualTo(200);
        serve(acceptOrigin(), tunnel.wire());
        tunnel.wire().assertEnds();
    }

    @Test
    void aStreamResetDuringTheLookupGivesItsLeaseBack() throws IOException {
        CompletableFuture<Void> answers = policies.delayAnswers();
        Http2Peer connection = connectHttp2();
        sendConnect(connection, 80).send(GET).reset(Http2Error.CANCEL);
        connection.ping();
        assertThat(policies.held).hasSize(1);

        answers.complete(null);

        awaitAllReleased();
        assertThat(dialled).isEmpty();
    }

    @Test
    void aConnectionHolds256StreamsAndOutlivesTheRevocationOfThemAll() throws IOException {
        Http2Peer connection = connectHttp2();
        assertThat(connection.maxStreams()).isEqualTo(256);
        List<Http2Stream> tunnels = new ArrayList<>();
        for (int i = 0; i < 256; i++) {
            tunnels.add(sendConnect(connection, 80));
        }
        for (Http2Stream tunnel : tunnels) {
            assertThat(tunnel.readHeaders().status()).isEqualTo(200);
        }
        assertThat(sendConnect(connection, 80).awaitReset()).isEqualTo(Http2Error.REFUSED_STREAM);

        policies.revoke(Revocation.REPLACED);

        for (Http2Stream tunnel : tunnels) {
            assertThat(tunnel.awaitReset()).isNotEqualTo(Http2Error.NO_ERROR);
        }
        assertFlows(openRelay(connection));
        assertThat(cuts("replaced")).isEqualTo(256);
    }

    @Test
    void hundredsOfResetsAndRefusalsDoNotEndTheConnection() throws IOException {
        Http2Peer connection = connectHttp2();
        Ends bystander = openRelay(connection);

        for (int i = 0; i < 300; i++) {
            sendConnect(connection, 80).reset(Http2Error.CANCEL);
        }
        connection.ping();
        policies.refuse(Refusal.NO_POLICY);
        for (int i = 0; i < 300; i++) {
            Http2Stream refused = sendConnect(connection, 80);
            assertThat(refused.readHeaders().status()).isEqualTo(403);
            refused.reset(Http2Error.CANCEL);
        }

        assertFlows(bystander);
        await().until(() -> policies.held.size() == 1);
    }

    @Test
    void aRevocationResetsOnlyItsOwnGenerationsStreams() throws IOException {
        Http2Peer connection = connectHttp2();
        Ends old = openRelay(connection);
        Generation first = policies.generation();
        policies.nextGeneration();
        Ends current = openRelay(connection);

        policies.revoke(Revocation.REPLACED, lease -> lease.generation().equals(first));

        old.actor().assertIsResetWithNothingSent();
        old.origin().assertIsResetWithNothingSent();
        assertFlows(current);
        policies.grant("http(blog.test)");
        policies.nextGeneration();
        assertThat(openStream(connection, 80).wire().send(GET).readMessage().status())
                .isEqualTo(403);
        assertThat(cuts("replaced")).isEqualTo(1);
    }

    @Test
    void aResetOfEitherSideReachesTheOtherAndNoFurther() throws IOException {
        Http2Peer connection = connectHttp2();
        Ends first = openRelay(connection);
        Ends second = openRelay(connection);
        Ends third = openRelay(connection);

        first.origin().reset();
        first.actor().assertIsResetWithNothingSent();
        second.actor().reset();
        second.origin().assertIsResetWithNothingSent();

        assertFlows(third);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConnectionThatEndsUnderItsStreamsResetsTheirOrigins(boolean cleanly) throws IOException {
        Http2Peer connection = connectHttp2();
        List<Ends> tunnels = List.of(openRelay(connection), openRelay(connection));

        if (cleanly) {
            connection.wire().endOutput();
        } else {
            connection.wire().reset();
        }

        tunnels.forEach(ends -> ends.origin().assertIsResetWithNothingSent());
        awaitAllReleased();
    }

    @Test
    void eachStreamCountsAgainstTheActorsLimit() throws IOException {
        config = config.withMaxTunnelsPerActor(2);
        Http2Peer connection = connectHttp2();
        Http2Stream first = openStream(connection, 80);
        openStream(connection, 80);

        Http2Stream third = sendConnect(connection, 80);
        assertThat(third.readHeaders().status()).isEqualTo(503);
        assertThat(third.readBody()).contains("the Actor is at its limit of 2 tunnels");
        openStream(connectHttp2(NEIGHBOUR_TLS), 80);

        first.reset(Http2Error.CANCEL);
        await().until(() -> openTunnels() == 2);
        openStream(connection, 80);
    }

    @Test
    void aConnectionIsToldToGoAwayBeforeItsCertificateExpires() throws IOException {
        Credential credential = CA.issueActor(ACTOR, ActorCertificates.DEFAULT, HOUR);
        Instant expiry = credential.leaf().getNotAfter().toInstant();
        config = config.withClock(Clock.fixed(expiry.minusSeconds(1), ZoneOffset.UTC));

        assertThat(connectHttp2(presenting(credential)).awaitGoAway().error()).isEqualTo(Http2Error.NO_ERROR);
    }

    @Test
    void anExpiredCertificateOpensNoStreamButKeepsThoseItHas() throws IOException {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
        InstantSource source = now::get;
        config = config.withClock(source.withZone(ZoneOffset.UTC));
        Http2Peer connection = connectHttp2();
        Ends open = openRelay(connection);

        now.set(now.get().plus(HOUR.multipliedBy(2)));

        Http2Stream late = sendConnect(connection, 80);
        assertThat(late.readHeaders().status()).isEqualTo(403);
        assertThat(late.readBody()).contains("expired");
        assertFlows(open);
        assertThat(policies.askedAbout).hasSize(1);
    }

    private void assertSameRefusal(Http2Peer connection, int status) throws IOException {
        Http2Stream stream = sendConnect(connection, 80);
        assertThat(stream.readHeaders().status()).isEqualTo(status);
        assertThat(stream.readBody()).isEqualTo(sendConnect(80).readMessage().body());
    }
}
