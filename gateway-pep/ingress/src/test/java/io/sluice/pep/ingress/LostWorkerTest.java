package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.Caller.Reply;
import io.sluice.pep.ingress.ScriptedBindings.Evicted;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LostWorkerTest extends IngressFixture {
    @ParameterizedTest
    @MethodSource("ports")
    void aRefusedConnectionEvictsAndEvenAPostGoesToTheNewWorker(WorkerPort port) throws Exception {
        use(port);
        refuseConnectionsTo(first);
        bindings.place(second.hosting(ACTOR));

        Call call = caller(Version.HTTP1).post("never arrived");

        Delivery delivery = second.receive(ACTOR);
        delivery.answer(delivery.body());
        call.assertAnswered("never arrived");
        assertEvicted(first, Eviction.UNREACHABLE);
    }

    @Test
    void aResetBeforeTheTunnelIsAcceptedLetsEvenAPostGoToTheNewWorker() throws Exception {
        bindings.place(second.hosting(ACTOR));
        Call call = caller(Version.HTTP1).post("never arrived");

        first.refuse("").reset();

        Delivery delivery = second.receive(ACTOR);
        delivery.answer(delivery.body());
        call.assertAnswered("never arrived");
        assertThat(bindings.evictions).extracting(Evicted::binding).containsExactly(first.hosting(ACTOR));
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aWorkerThatStaysUnreachableCostsAtMostThreeResolves(WorkerPort port) throws Exception {
        use(port);
        refuseConnectionsTo(first);

        Reply reply = caller(Version.HTTP1).get().read();

        assertThat(reply.status()).isIn(502, 503);
        assertThat(bindings.resolves).hasSizeBetween(1, 3);
        assertThat(dialled).hasSizeLessThanOrEqualTo(4);
    }

    @Test
    void anActorPortThatRefusesIs502OnlyAfterAFreshResolve() throws Exception {
        Call call = caller(Version.HTTP1).get();

        first.refuse("HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n");
        first.refuse("HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n");

        call.assertRefused(502);
        assertEvicted(first, Eviction.UNREACHABLE);
        assertThat(bindings.resolves).hasSize(1);
    }

    @Test
    void aCallerThatHangsUpCostsNoEvictionAndNoReplay() throws Exception {
        Caller caller = caller(Version.HTTP1);
        Call call = caller.get();
        Delivery cancelled = first.receive(ACTOR);

        caller.wire().endOutput();
        cancelled.wire().assertEnds();
        cancelled.wire().close();

        call.assertRefused(502);
        assertCacheUndisturbed();
        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void anIdempotentRequestThatIsCutIsReplayedWithItsBody(WorkerPort port, Version version) throws Exception {
        use(port);
        bindings.place(second.hosting(ACTOR));
        Call call = caller(version).begin("PUT", 5).send("state").end();
        Delivery cut = first.receive(ACTOR);
        cut.body();

        cut.wire().reset();

        Delivery delivery = second.receive(ACTOR);
        delivery.answer(delivery.body());
        call.assertAnswered("state");
        assertEvicted(first, Eviction.RESET);
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aPostThatIsCutGets502AndIsNeverSentAgain(WorkerPort port, Version version) throws Exception {
        use(port);
        bindings.place(second.hosting(ACTOR));
        Call call = caller(version).post("pay");
        Delivery cut = first.receive(ACTOR);
        assertThat(cut.body()).isEqualTo("pay");

        cut.wire().reset();

        call.assertRefused(502);
        assertEvicted(first, Eviction.RESET);
        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aGrpcCallThatIsCutIsNeverSentAgain(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP2).beginGrpc().send("pay").end();
        Http2Stream cut = first.receiveGrpc(ACTOR, 80).stream();
        assertThat(cut.readBody()).isEqualTo("pay");

        cut.peer().wire().reset();

        call.assertRefused(502);
        assertEvicted(first, Eviction.RESET);
        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aResponseThatIsCutShortCannotPassForAWholeOne(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = caller(version).get();
        Wire worker = first.receive(ACTOR).wire();
        worker.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n");
        assertThat(call.readHead().status()).isEqualTo(200);
        call.wire().readThrough("half");

        worker.reset();

        call.wire().assertIsReset();
        assertEvicted(first, Eviction.RESET);
        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void anActorThatDropsEveryRequestCannotKeepOneGoingRound(WorkerPort port) throws Exception {
        use(port);
        var _ = inBackground(() -> {
            for (int i = 0; i < 10; i++) {
                first.receive(ACTOR).wire().reset();
            }
            return null;
        });

        Reply reply = caller(Version.HTTP1).get().read();

        assertThat(reply.status()).isIn(502, 503);
        assertThat(bindings.resolves).hasSizeLessThanOrEqualTo(3);
        assertThat(dialled).hasSizeBetween(2, 4);
    }

    // P9
    @ParameterizedTest
    @MethodSource("ports")
    void aGetThatMeetsAClosingPooledConnectionSucceedsOnANewOneAfterARecheck(WorkerPort port) throws Exception {
        use(port);
        Caller caller = caller(Version.HTTP1);
        Wire pooled = serveOne(caller, first, ACTOR, 80);
        Call call = caller.get();
        first.receiveOn(pooled, ACTOR, 80);

        pooled.close();

        first.receive(ACTOR).answer("again");
        call.assertAnswered("again");
        assertThat(bindings.resolves).containsExactly(ACTOR);
    }

    // P9: the worker reads a second request on each connection, and closes without a word.
    @ParameterizedTest
    @MethodSource("ports")
    void aPostThatMeetsAClosingPooledConnectionIsDeliveredOnce(WorkerPort port) throws Exception {
        use(port);
        List<String> delivered = new CopyOnWriteArrayList<>();
        Caller caller = caller(Version.HTTP1);
        Wire pooled = serveOne(caller, first, ACTOR, 80);
        var _ = inBackground(() -> {
            delivered.add(first.receiveOn(pooled, ACTOR, 80).body());
            pooled.close();
            return null;
        });
        var _ = inBackground(() -> {
            Delivery delivery = first.receive(ACTOR);
            delivered.add(delivery.body());
            return delivery.answer("ok");
        });

        int status = caller.post("pay").read().status();

        assertThat(delivered).containsExactly("pay");
        // After a pause the gateway prefers a new connection for a POST.
        assertThat(status).isEqualTo(dialled.size() == 1 ? 502 : 200);
    }

    // P9
    @ParameterizedTest
    @MethodSource("ports")
    void aPooledConnectionThatTheWorkerHasClosedIsNotUsedForAPost(WorkerPort port) throws Exception {
        use(port);
        Caller caller = caller(Version.HTTP1);
        Wire pooled = serveOne(caller, first, ACTOR, 80);
        pooled.endOutput();
        assertThat(rest(pooled)).isEmpty();

        Call call = caller.post("pay");

        Delivery delivery = first.receive(ACTOR);
        delivery.answer(delivery.body());
        call.assertAnswered("pay");
    }
}
