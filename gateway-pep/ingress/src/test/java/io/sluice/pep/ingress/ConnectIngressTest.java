package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each test's version is that of the CONNECT. */
class ConnectIngressTest extends IngressFixture {
    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void theOuterHeaderAndPortRouteWhateverTheInnerRequestSays(WorkerPort port, Version version) throws Exception {
        use(port);
        bindings.warm(second.hosting(NEIGHBOUR));

        for (Version inner : Version.values()) {
            int actorPort = inner == Version.HTTP1 ? 8080 : 9090;
            Caller inside = tunnel(connectCaller(version), actorPort, inner);
            Call call = inside.naming(NEIGHBOUR).get("x-ate-target-port: 22");

            first.receive(ACTOR, actorPort).answer("outer wins");

            call.assertAnswered("outer wins");
        }
        assertCacheUndisturbed();
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void eachInnerRequestIsRoutedAfresh(WorkerPort port, Version version) throws Exception {
        use(port);
        Caller inside = tunnel(connectCaller(version), 8080, Version.HTTP1);
        serveOne(inside, first, ACTOR, 8080);

        bindings.forget(ACTOR);
        bindings.place(second.hosting(ACTOR));

        serveOne(inside, second, ACTOR, 8080);
        assertThat(bindings.resolves).containsExactly(ACTOR);
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void grpcRunsInside(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = tunnel(connectCaller(version), 9090, Version.HTTP2)
                .beginGrpc()
                .send("ping")
                .end();

        Http2Stream actor = first.receiveGrpc(ACTOR, 9090).stream();
        actor.sendHeaders(List.of(":status: 200"), false)
                .send(actor.readBody())
                .sendHeaders(List.of("grpc-status: 0"), true);

        call.assertAnswered("ping");
        assertThat(call.readHead().fields()).containsExactly("grpc-status: 0");
    }

    @ParameterizedTest
    @MethodSource("ports")
    void pooledConnectionsKeepPortsApartAndOutliveTheTunnelThatOpenedThem(WorkerPort port) throws Exception {
        use(port);
        Caller outer = connectCaller(Version.HTTP2);
        Caller opener = tunnel(outer, 8080, Version.HTTP1);
        Wire pooled = serveOne(opener, first, ACTOR, 8080);
        opener.wire().reset();
        Call other = tunnel(outer, 9090, Version.HTTP1).get();
        // A proxy reads the port from each request, where a tunnel is for one port alone.
        first.receiveOn(first.tunnels() ? first.accept(ACTOR, 9090) : pooled, ACTOR, 9090)
                .answer("other");
        other.assertAnswered("other");

        Call call = tunnel(outer, 8080, Version.HTTP1).get();

        first.receiveOn(pooled, ACTOR, 8080).answer("reused");
        call.assertAnswered("reused");
        assertThat(dialled).hasSize(first.tunnels() ? 2 : 1);
    }

    @ParameterizedTest
    @EnumSource
    void aConnectThatNamesNoActorOrTwoIs404(Version version) throws Exception {
        connectCaller(version).naming().connect("actor:80").assertRefused(404);
        connectCaller(version).naming(ACTOR, NEIGHBOUR).connect("actor:80").assertRefused(404);
        connectCaller(version).naming("agent").connect("actor:80").assertRefused(404);

        assertThat(dialled).isEmpty();
    }

    @Test
    void aConnectWithoutAUsablePortIsRefused() throws Exception {
        for (String authority : List.of("actor", "actor:0", "actor:65536", "actor:http")) {
            assertThat(connectCaller(Version.HTTP1).connect(authority).assertRefused(403))
                    .contains("host:port");
        }

        assertThat(dialled).isEmpty();
    }

    @Test
    void whatIsNotHttpReachesNoWorker() throws Exception {
        Wire inside = tunnel(connectCaller(Version.HTTP1), 22, Version.HTTP1).wire();

        inside.send("SSH-2.0-client\r\n\r\n");

        assertThat(rest(inside)).doesNotContain("200");
        assertThat(dialled).isEmpty();
    }

    @Test
    void eachListenerRefusesWhatBelongsToTheOther() throws Exception {
        assertThat(connectCaller(Version.HTTP1).get().read().status()).isBetween(400, 405);
        assertThat(caller(Version.HTTP1).connect("actor:22").read().status()).isBetween(400, 405);
        assertThat(tunnel(connectCaller(Version.HTTP1), 80, Version.HTTP1)
                        .connect("actor:22")
                        .read()
                        .status())
                .isBetween(400, 405);

        assertThat(dialled).isEmpty();
    }
}
