package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.Caller.Reply;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.ingress.routing.RoutingException;
import io.sluice.pep.testing.Wire;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class AddressingTest extends IngressFixture {
    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aWarmActorIsServedWithNoResolve(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = caller(version).get("x-trace: 7");

        Delivery delivery = first.receive(ACTOR);
        assertThat(delivery.head().firstLine()).isEqualTo("GET /cart?item=1 HTTP/1.1");
        assertThat(delivery.head().fields()).contains("host: shop.test", "x-trace: 7");
        delivery.wire().send("HTTP/1.1 201 Created\r\nX-Answer: 8\r\nContent-Length: 4\r\n\r\nmade");

        Reply reply = call.read();
        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.head().fields()).contains("x-answer: 8");
        assertThat(reply.body()).isEqualTo("made");
        assertThat(dialled).containsExactly(new InetSocketAddress(first.address, first.tunnels() ? 8443 : 443));
        assertCacheUndisturbed();
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aColdActorIsResolvedOnce(WorkerPort port) throws Exception {
        use(port);
        bindings.place(second.hosting(NEIGHBOUR));

        serveOne(caller(Version.HTTP1).naming(NEIGHBOUR), second, NEIGHBOUR, 80);

        assertThat(bindings.resolves).containsExactly(NEIGHBOUR);
    }

    @ParameterizedTest
    @EnumSource
    void aMissingRepeatedOrMalformedActorIs404(Version version) throws Exception {
        Caller caller = caller(version);

        caller.naming().get().assertRefused(404);
        caller.naming(ACTOR, ACTOR).get().assertRefused(404);
        for (String name :
                List.of("", "shop", "shop/", "/agent", "shop/agent/uid", "shop/agent,shop/other", "Shop/A b")) {
            caller.naming(name).get().assertRefused(404);
        }

        assertThat(dialled).isEmpty();
        assertCacheUndisturbed();
    }

    // P10: neither the connection nor the Host decides, only each request's own header.
    @ParameterizedTest
    @EnumSource
    void twoActorsOnOneConnectionEachGetTheirOwnRequests(Version version) throws Exception {
        bindings.warm(first.hosting(NEIGHBOUR));
        Caller caller = caller(version);
        Wire toActor = serveOne(caller, first, ACTOR, 80);
        Wire toNeighbour = serveOne(caller.naming(NEIGHBOUR), first, NEIGHBOUR, 80);

        Call again = caller.get();
        first.receiveOn(toActor, ACTOR, 80).answer("one");
        again.assertAnswered("one");
        Call neighbourAgain = caller.naming(NEIGHBOUR).get();
        first.receiveOn(toNeighbour, NEIGHBOUR, 80).answer("two");
        neighbourAgain.assertAnswered("two");

        assertThat(dialled).hasSize(2);
    }

    // P10
    @ParameterizedTest
    @EnumSource
    void actorsTakeTurnsOnAConnectionToTheProxyPortAndEachRequestNamesItsOwn(Version version) throws Exception {
        use(WorkerPort.PROXY);
        bindings.warm(first.hosting(NEIGHBOUR));
        Caller caller = caller(version);
        Wire pooled = serveOne(caller, first, ACTOR, 80);

        for (ActorName actor : List.of(NEIGHBOUR, ACTOR)) {
            Call call = caller.naming(actor).get();
            first.receiveOn(pooled, actor, 80).answer("from " + actor);
            call.assertAnswered("from " + actor);
        }

        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aPooledConnectionToOneWorkerDoesNotServeAnActorThatHasMoved(WorkerPort port) throws Exception {
        use(port);
        Caller caller = caller(Version.HTTP1);
        serveOne(caller, first, ACTOR, 80);

        bindings.warm(second.hosting(ACTOR));

        serveOne(caller, second, ACTOR, 80);
        assertCacheUndisturbed();
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void aCallerCannotChooseTheActorsPortByHeader(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = caller(version).get("x-ate-target-port: 22", "x-ate-target-port: 23");

        first.receive(ACTOR, 80).answer("ok");

        call.assertAnswered("ok");
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aCallerCannotHaveThePortHeaderDroppedAsHopByHop(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP1).get("Connection: x-ate-target-port");

        first.receive(ACTOR, 80).answer("ok");

        call.assertAnswered("ok");
    }

    @ParameterizedTest
    @EnumSource
    void aFailedResolveKeepsItsStatusAndReason(Version version) throws Exception {
        Caller caller = caller(version).naming(NEIGHBOUR);
        List<Integer> statuses = List.of(401, 403, 404, 500, 503, 504);

        for (int status : statuses) {
            CompletableFuture<Binding> failed = CompletableFuture.failedFuture(new RoutingException(status, "because"));
            // A dependent stage wraps the failure in a CompletionException.
            bindings.answer(NEIGHBOUR, status < 500 ? failed : failed.thenApply(binding -> binding));
            assertThat(caller.get().assertRefused(status)).contains("because");
        }

        assertThat(bindings.resolves).hasSameSizeAs(statuses);
        assertThat(dialled).isEmpty();
    }

    @Test
    void aResolveThatBreaksIs500AndKeepsItsDetailsFromTheCaller() throws Exception {
        bindings.answer(NEIGHBOUR, CompletableFuture.failedFuture(new IllegalStateException("internal detail")));

        assertThat(caller(Version.HTTP1).naming(NEIGHBOUR).get().assertRefused(500))
                .doesNotContain("internal detail");
    }

    @Test
    void aColdActorDoesNotDelayAWarmOneOnTheSameConnection() throws Exception {
        CompletableFuture<Binding> waking = new CompletableFuture<>();
        bindings.answer(NEIGHBOUR, waking);
        Caller caller = caller(Version.HTTP2);
        Call cold = caller.naming(NEIGHBOUR).post("kept");

        serveOne(caller, first, ACTOR, 80);
        waking.complete(second.hosting(NEIGHBOUR));

        Delivery delivery = second.receive(NEIGHBOUR);
        delivery.answer(delivery.body());
        cold.assertAnswered("kept");
    }

    @ParameterizedTest
    @EnumSource
    void aCallerThatLeavesDuringAResolveStopsWaitingAndNothingIsSent(Version version) throws Exception {
        CompletableFuture<Binding> waking = new CompletableFuture<>();
        bindings.answer(NEIGHBOUR, waking);
        Call call = caller(version).naming(NEIGHBOUR).post("abandoned");
        await().until(() -> bindings.resolves.contains(NEIGHBOUR));

        call.wire().reset();

        await().until(waking::isCancelled);
        assertThat(dialled).isEmpty();
    }
}
