package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.ingress.routing.RoutingException;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The cache still names the first worker, but the Actor is on the second. */
class StaleBindingTest extends IngressFixture {
    private static final String NOT_HERE_AND_CLOSE =
            ScriptedWorker.NOT_HERE.replace("Content-Length", "Connection: close\r\nContent-Length");

    @BeforeEach
    void moveTheActor() {
        bindings.place(second.hosting(ACTOR));
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aGetIsReplayedWithinTheSameRequest(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = caller(version).get();

        first.turnAway();
        second.receive(ACTOR).answer("moved");

        call.assertAnswered("moved");
        assertEvicted(first, Eviction.STALE);
        assertThat(bindings.resolves).containsExactly(ACTOR);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void anActorThatWakesOnTheSameWorkerIsReachedThere(WorkerPort port) throws Exception {
        use(port);
        bindings.place(first.hosting(ACTOR));
        Call call = caller(Version.HTTP1).post("wake up");

        first.refuse(NOT_HERE_AND_CLOSE);

        assertEchoed(first, call, "wake up");
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aPostAtTheLimitIsReplayedWhole(WorkerPort port, Version version) throws Exception {
        use(port);
        String body = text(HELD_BYTES);
        Call call = caller(version).begin("POST", body.length());
        var _ = inBackground(() -> call.send(body).end());

        first.turnAway();

        assertEchoed(second, call, body);
        assertEvicted(first, Eviction.STALE);
    }

    @ParameterizedTest
    @EnumSource
    void aPostTurnedAwayHalfWayThroughItsBodyIsReplayedWhole(Version version) throws Exception {
        use(WorkerPort.PROXY);
        Call call = caller(version).begin("POST", 8).send("half");
        Wire stale = first.receive(ACTOR).wire();
        assertThat(stale.read(4)).isEqualTo("half");

        stale.send(ScriptedWorker.NOT_HERE);
        await().until(() -> !bindings.resolves.isEmpty());
        call.send("more").end();

        assertEchoed(second, call, "halfmore");
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aBodyOverTheLimitGoesOnlyWhereItIsKnownToBeWanted(WorkerPort port, Version version) throws Exception {
        use(port);
        String body = text(HELD_BYTES + 1);

        assertNeverSentToTheStaleWorker(caller(version).begin("POST", body.length()), body);
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void anUnboundedBodyGoesOnlyWhereItIsKnownToBeWanted(WorkerPort port, Version version) throws Exception {
        use(port);
        assertNeverSentToTheStaleWorker(caller(version).begin("POST", Caller.UNBOUNDED), text(3 * HELD_BYTES));
    }

    @Test
    void aLargeBodyNeedsNoResolveOverATunnelThatTheWorkerHasAccepted() throws Exception {
        String body = text(4 * HELD_BYTES);
        Call call = caller(Version.HTTP1).begin("POST", Caller.UNBOUNDED);
        var _ = inBackground(() -> call.send(body).end());

        assertEchoed(first, call, body);

        assertCacheUndisturbed();
    }

    @Test
    void aBodyTooLargeToReplayThatIsTurnedAwayAfterAFreshResolveFailsWithoutThe421() throws Exception {
        use(WorkerPort.PROXY);
        String body = text(HELD_BYTES + 1);
        Call call = caller(Version.HTTP1).begin("POST", body.length());
        var _ = inBackground(() -> call.send(body));

        second.turnAway();

        call.assertRefused(503);
        assertEvicted(second, Eviction.STALE);
        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aCallerThatExpectsContinueIsToldOnceAndItsBodyIsReplayed(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = caller(version).begin("POST", 4, "expect: 100-continue");
        Future<?> sent = inBackground(() -> {
            assertThat(call.readHead().status()).isEqualTo(100);
            return call.send("late").end();
        });

        first.turnAway();

        Delivery delivery = second.receive(ACTOR);
        sent.get();
        delivery.answer(delivery.body());
        call.assertAnswered("late");
    }

    @Test
    void aGrpcCallWhoseTunnelIsTurnedAwayIsMadeOnTheRightWorker() throws Exception {
        Call call = caller(Version.HTTP2).beginGrpc().send("message").end();

        first.turnAway();

        assertGrpcEchoed(call);
    }

    @Test
    void aGrpcCallThatIsTurnedAwayAfterAFreshResolveIsReplayedWhileItsBodyIsHeld() throws Exception {
        use(WorkerPort.PROXY);
        bindings.place(first.hosting(ACTOR));
        Call call = caller(Version.HTTP2).beginGrpc().send("message").end();
        Http2Stream stale = first.receiveGrpc(ACTOR, 80).stream();
        assertThat(stale.readBody()).isEqualTo("message");
        bindings.place(second.hosting(ACTOR));

        // No body follows, since the gateway may cancel the stream before one could.
        stale.sendHeaders(List.of(":status: 421", "x-ate-assignment-stale: true"), false);

        assertGrpcEchoed(call);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void workersThatKeepTurningItAwayCostThreeResolvesAndThen503(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP1).get();

        first.refuse(NOT_HERE_AND_CLOSE);
        for (int i = 0; i < 3; i++) {
            second.refuse(NOT_HERE_AND_CLOSE);
        }

        call.assertRefused(503);
        assertThat(bindings.resolves).hasSize(3);
        assertThat(dialled).hasSize(4);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void anActorThatHasBeenDeletedIs404(WorkerPort port) throws Exception {
        use(port);
        bindings.answer(ACTOR, CompletableFuture.failedFuture(new RoutingException(404, "deleted")));
        Call call = caller(Version.HTTP1).post("anyone there?");

        first.turnAway();

        assertThat(call.assertRefused(404)).contains("deleted");
    }

    private void assertNeverSentToTheStaleWorker(Call call, String body) throws IOException {
        var _ = inBackground(() -> call.send(body).end());
        Wire stale = first.tunnels() ? first.turnAway() : null;

        assertEchoed(second, call, body);

        assertThat(bindings.resolves).containsExactly(ACTOR);
        if (stale == null) {
            assertThat(dialled).extracting(InetSocketAddress::getAddress).containsExactly(second.address);
        } else {
            assertThat(rest(stale)).isEmpty();
        }
    }

    private static void assertEchoed(ScriptedWorker worker, Call call, String body) throws IOException {
        Delivery delivery = worker.receive(ACTOR);
        assertThat(delivery.body()).isEqualTo(body);
        delivery.answer("received");
        call.assertAnswered("received");
    }

    private void assertGrpcEchoed(Call call) throws IOException {
        Http2Stream stream = second.receiveGrpc(ACTOR, 80).stream();
        stream.sendHeaders(List.of(":status: 200"), false)
                .send(stream.readBody())
                .end();
        call.assertAnswered("message");
        assertEvicted(first, Eviction.STALE);
    }
}
