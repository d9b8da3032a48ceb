package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class WebSocketTest extends IngressFixture {
    private static final String[] UPGRADE = {
        "connection: Upgrade",
        "upgrade: websocket",
        "sec-websocket-version: 13",
        "sec-websocket-key: c2x1aWNlIHRlc3Qga2V5IQ=="
    };
    private static final String SWITCHING = """
            HTTP/1.1 101 Switching Protocols\r
            Connection: Upgrade\r
            Upgrade: websocket\r
            Sec-WebSocket-Accept: proof\r
            X-Ate-Assignment-Stale: true\r
            \r
            """;

    @ParameterizedTest
    @MethodSource("ports")
    void bytesRightBehindThe101AreRelayedAndTheCallerMayHalfClose(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP1).get(UPGRADE);
        Wire actor = accept(first, call);

        call.wire().send("bye").endOutput();

        assertThat(actor.read(100)).isEqualTo("bye");
        actor.send("still here").endOutput();
        assertThat(call.wire().read(100)).isEqualTo("still here");
        assertCacheUndisturbed();
    }

    @ParameterizedTest
    @MethodSource("ports")
    void theActorMayHalfCloseFirst(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP1).get(UPGRADE);
        Wire actor = accept(first, call);

        actor.endOutput();

        call.wire().assertEnds();
        call.wire().send("still here").endOutput();
        assertThat(actor.read(100)).isEqualTo("still here");
    }

    @ParameterizedTest
    @MethodSource("ports")
    void anUpgradeFollowsAnActorThatHasMovedAndIsResetWhenItIsCut(WorkerPort port) throws Exception {
        use(port);
        bindings.place(second.hosting(ACTOR));
        Call call = caller(Version.HTTP1).get(UPGRADE);
        first.turnAway();

        accept(second, call).reset();

        call.wire().assertIsResetWithNothingSent();
    }

    @ParameterizedTest
    @EnumSource
    void anUpgradeWorksInsideATunnel(Version version) throws Exception {
        Call call = tunnel(connectCaller(version), 80, Version.HTTP1).get(UPGRADE);

        accept(first, call);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void afterADeclinedUpgradeEachRequestIsStillRouted(WorkerPort port) throws Exception {
        use(port);
        bindings.warm(second.hosting(NEIGHBOUR));
        Caller caller = caller(Version.HTTP1);
        Call call = caller.get(UPGRADE);

        first.receive(ACTOR).answer("no sockets here");

        call.assertAnswered("no sockets here");
        serveOne(caller.naming(NEIGHBOUR), second, NEIGHBOUR, 80);
    }

    @ParameterizedTest
    @EnumSource
    void anActorCannotTakeOverAConnectionThatAskedForNoUpgrade(Version version) throws Exception {
        Call call = caller(version).post("plain");
        Delivery delivery = first.receive(ACTOR);
        delivery.body();

        delivery.wire().send(SWITCHING);

        call.assertRefused(502);
    }

    @Test
    void anOfferOfAnyOtherUpgradeDoesNotReachTheActor() throws Exception {
        Call call = caller(Version.HTTP1)
                .get("connection: Upgrade, HTTP2-Settings", "upgrade: h2c", "http2-settings: AAMAAABk");

        Delivery delivery = first.receive(ACTOR);

        assertThat(delivery.head().fields()).containsExactly("host: shop.test");
        delivery.answer("plain");
        call.assertAnswered("plain");
    }

    /** Completes the handshake with a frame in the same write, and checks that the relay works both ways. */
    private static Wire accept(ScriptedWorker worker, Call call) throws IOException {
        Delivery delivery = worker.receive(ACTOR);
        assertThat(delivery.head().fields()).contains(UPGRADE[1], UPGRADE[2], UPGRADE[3]);
        assertThat(delivery.head().values("connection")).singleElement(STRING).isEqualToIgnoringCase("upgrade");
        Wire actor = delivery.wire().send(SWITCHING + "\u0081\u0005hello");

        Head head = call.readHead();
        assertThat(head.status()).isEqualTo(101);
        assertThat(head.fields()).contains("upgrade: websocket", "sec-websocket-accept: proof");
        assertThat(head.values("connection")).singleElement(STRING).isEqualToIgnoringCase("upgrade");
        assertThat(head.values(ScriptedWorker.STALE_HEADER)).isEmpty();
        assertThat(call.wire().read(7)).isEqualTo("\u0081\u0005hello");

        String notHttpAnyMore = "GET / HTTP/1.1\r\nate-target-actor: shop/other\r\n\r\n";
        call.wire().send(notHttpAnyMore);
        assertThat(actor.read(notHttpAnyMore.length())).isEqualTo(notHttpAnyMore);
        return actor;
    }
}
