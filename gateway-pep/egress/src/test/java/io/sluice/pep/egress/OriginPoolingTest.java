package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which requests share a connection to an origin. The streams of one connection share an event loop, and so a pool. */
class OriginPoolingTest extends ProtocolFixture {
    private static final String OK_AND_CLOSE = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok";

    @Test
    void aTunnelThatAlternatesBetweenHostsKeepsAConnectionToEach() throws IOException {
        Wire actor = openTunnel(80);
        Wire shop = fetchOnNewConnection(actor, "shop.test");
        Wire eu = fetchOnNewConnection(actor, "eu.shop.test");

        serve(shop, actor.send(GET));
        serve(eu, actor.send(get("eu.shop.test")));

        assertThat(dialled).hasSize(2);
        assertThat(decisions("http", "allowed")).isEqualTo(4);
    }

    @Test
    void aConnectionOutlivesItsTunnelAndServesTheActorsNext() throws IOException {
        Http2Peer connection = connectHttp2();
        Wire origin = leaveIdleConnection(connection);

        serve(origin, openStream(connection, 80).wire().send(GET));

        assertThat(dialled).hasSize(1);
    }

    @Test
    void tunnelsShareAnHttp2ConnectionThatSurvivesTheResetOfOne() throws IOException {
        Http2Peer connection = connectHttp2();
        Http2Peer first = Http2Peer.client(openStream(connection, 80).wire());
        first.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());
        Http2Stream abandoned = origin.accept();
        Http2Stream call = Http2Peer.client(openStream(connection, 80).wire()).open(GET_ROOT, true);
        Http2Stream served = origin.accept();

        first.wire().reset();

        assertThat(abandoned.awaitReset()).isEqualTo(Http2Error.CANCEL);
        serve(served, call);
    }

    @Test
    void aConnectionServesOnlyItsOwnPortAndProtocol() throws IOException {
        policies.grant("http(shop.test; 80 81) , https(shop.test; all)");
        Http2Peer connection = connectHttp2();
        leaveIdleConnection(connection);

        fetchOnNewConnection(openStream(connection, 81).wire(), "shop.test");
        Wire secure = intercepted(openStream(connection, 80).wire(), "shop.test", HTTP_1_1)
                .send(GET);
        serve(acceptTlsOrigin(HTTP_1_1), secure);
        Http2Stream h2c = Http2Peer.client(openStream(connection, 80).wire()).open(GET_ROOT, true);
        serve(Http2Peer.server(acceptOrigin()).accept(), h2c);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop/other/uid-2", "shop/agent/uid-2"})
    void neitherAnotherActorNorANamesakeIsGivenTheConnection(String other) throws IOException {
        SSLContext identity = actingAs(ActorIdentity.parse(other));
        Http2Peer connection = connectHttp2();
        Wire origin = leaveIdleConnection(connection);

        // Event loops take connections in turn, so one of these lands beside the idle connection.
        for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
            Wire stranger = openStream(connectHttp2(identity), 80).wire().send(GET);
            Wire own = acceptOrigin();
            own.readHead();
            own.send(OK_AND_CLOSE);
            assertThat(stranger.readMessage().status()).isEqualTo(200);
        }

        serve(origin, openStream(connection, 80).wire().send(GET));
    }

    @Test
    void aNewGenerationIsNotGivenTheOldOnesConnection() throws IOException {
        Http2Peer connection = connectHttp2();
        Wire old = leaveIdleConnection(connection);
        Generation first = policies.generation();
        policies.nextGeneration();

        Wire actor = openStream(connection, 80).wire();
        Wire current = fetchOnNewConnection(actor, "shop.test");
        policies.revoke(Revocation.REPLACED, lease -> lease.generation().equals(first));

        old.assertIsResetWithNothingSent();
        serve(current, actor.send(GET));
    }

    @Test
    void aRevocationResetsAnIdleConnectionWhoseTunnelHasGone() throws IOException {
        Http2Peer connection = connectHttp2();
        Wire origin = leaveIdleConnection(connection);

        policies.revoke(Revocation.STALE);

        origin.assertIsResetWithNothingSent();
        awaitAllReleased();
        assertThat(cuts("stale")).as("tunnels cut").isZero();
        // A view that was stale can come back with the same generation.
        Wire actor = openStream(connection, 80).wire();
        serve(fetchOnNewConnection(actor, "shop.test"), actor.send(GET));
    }

    @Test
    void aRevocationLeavesAnotherActorsConnectionsAlone() throws IOException {
        Wire origin = leaveIdleConnection(connectHttp2());
        Wire neighbour = openStream(connectHttp2(NEIGHBOUR_TLS), 80).wire();
        Wire neighboursOrigin = fetchOnNewConnection(neighbour, "shop.test");

        policies.revoke(Revocation.REMOVED, lease -> lease.actor().equals(ACTOR));

        origin.assertIsResetWithNothingSent();
        serve(neighboursOrigin, neighbour.send(GET));
    }

    @Test
    void anIdleConnectionIsClosedAndItsLeaseGivenUpInTime() throws IOException {
        config = config.withPooling(new Pooling(HOUR, HOUR, BRIEF));

        Wire origin = leaveIdleConnection(connectHttp2());

        origin.assertEnds();
        origin.close();
        await().until(policies.held::isEmpty);
    }

    // P9
    @Test
    void aPostIsNotRiskedOnAConnectionThatHasLainIdle() throws IOException {
        config = config.withPooling(new Pooling(HOUR, Duration.ZERO, HOUR));
        Wire actor = openTunnel(80);
        Wire idle = fetchOnNewConnection(actor, "shop.test");
        serve(idle, actor.send(GET));

        actor.send("POST / HTTP/1.1\r\nHost: shop.test\r\nContent-Length: 0\r\n\r\n");

        serve(acceptOrigin(), actor);
    }

    @Test
    void aConnectionWithAnAbandonedResponseIsNotUsedAgain() throws IOException {
        Http2Peer connection = connectHttp2();
        Wire first = openStream(connection, 80).wire().send(GET);
        Wire origin = acceptOrigin();
        origin.readHead();

        first.reset();

        origin.assertIsResetWithNothingSent();
        fetchOnNewConnection(openStream(connection, 80).wire(), "shop.test");
    }

    @Test
    void anOriginsLimitOnStreamsIsMetWithAnotherConnection() throws IOException {
        Http2Peer actor = Http2Peer.client(openTunnel(80));
        Http2Stream first = actor.open(GET_ROOT, true);
        Http2Peer narrow = Http2Peer.server(acceptOrigin(), 1);
        Http2Stream served = narrow.accept();
        narrow.ping();

        Http2Stream second = actor.open(GET_ROOT, true);

        serve(Http2Peer.server(acceptOrigin()).accept(), second);
        serve(served, first);
    }

    private Wire fetchOnNewConnection(Wire actor, String host) throws IOException {
        actor.send(get(host));
        Wire origin = acceptOrigin();
        serve(origin, actor);
        return origin;
    }

    private Wire leaveIdleConnection(Http2Peer connection) throws IOException {
        Wire actor = openStream(connection, 80).wire();
        Wire origin = fetchOnNewConnection(actor, "shop.test");
        actor.endOutput();
        actor.assertEnds();
        await().until(() -> openTunnels() == 0);
        return origin;
    }
}
