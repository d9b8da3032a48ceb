package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DrainTest extends IngressFixture {
    @Test
    void idleCallersAndPooledConnectionsDoNotHoldItUp() throws Exception {
        Caller idle = caller(Version.HTTP1);
        serveOne(idle, first, ACTOR, 80);
        Http2Peer streamless = caller(Version.HTTP2).http2();
        streamless.ping();
        Caller idleTunnel = tunnel(connectCaller(Version.HTTP1), 8080, Version.HTTP1);
        serveOne(idleTunnel, first, ACTOR, 8080);

        Future<?> drained = drain();

        for (Wire wire : List.of(idle.wire(), idleTunnel.wire())) {
            wire.assertEnds();
            wire.close();
        }
        assertThat(streamless.awaitGoAway().error()).isEqualTo(Http2Error.NO_ERROR);
        assertThat(drained).succeedsWithin(SOON);
    }

    @ParameterizedTest
    @EnumSource
    void aRequestThatWaitsForItsActorToWakeIsStillServed(Version version) throws Exception {
        assertServedDuringADrain(caller(version));
    }

    @ParameterizedTest
    @EnumSource
    void soIsOneInsideATunnel(Version version) throws Exception {
        assertServedDuringADrain(tunnel(connectCaller(version), 80, version));
    }

    // A client retries when a connection that it has used closes, but not when a new one does.
    @Test
    void aTunnelThatHasSentNothingYetIsSparedItsFirstRequest() throws Exception {
        Caller inside = tunnel(connectCaller(Version.HTTP1), 80, Version.HTTP1);

        Future<?> drained = drain();

        serveOne(inside, first, ACTOR, 80);
        inside.wire().assertEnds();
        inside.wire().close();
        assertThat(drained).succeedsWithin(SOON);
    }

    @Test
    void atItsLimitItReturnsAndLeavesTheRestToClose() throws Exception {
        Call call = caller(Version.HTTP1).get();
        Wire actor = first.receive(ACTOR).wire();

        gateway().drain(Duration.ofMillis(50));

        assertThat(gateway().isReady()).isFalse();
        actor.send("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndo");
        call.wire().readThrough("\r\n\r\ndo");
        gateway().close();
        call.wire().assertIsResetWithNothingSent();
        assertThat(rest(actor)).isEmpty();
    }

    private void assertServedDuringADrain(Caller caller) throws IOException {
        CompletableFuture<Binding> waking = new CompletableFuture<>();
        bindings.forget(ACTOR);
        bindings.answer(ACTOR, waking);
        Call call = caller.post("order");
        await().until(() -> !bindings.resolves.isEmpty());

        Future<?> drained = drain();
        waking.complete(first.hosting(ACTOR));

        Delivery delivery = first.receive(ACTOR);
        assertThat(drained).isNotDone();
        delivery.answer(delivery.body());
        call.assertAnswered("order");
        if (caller.http2() == null) {
            caller.wire().assertEnds();
            caller.wire().close();
        }
        assertThat(drained).succeedsWithin(SOON);
    }

    private Future<?> drain() {
        IngressGateway gateway = gateway();
        assertThat(gateway.isReady()).isTrue();
        Future<?> drained = inBackground(() -> {
            gateway.drain(HOUR);
            return null;
        });
        await().until(() -> !gateway.isReady());
        return drained;
    }
}
