package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.Caller.Reply;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.ingress.routing.RoutingException;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LimitsTest extends IngressFixture {
    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void anActorThatNeverAnswersIs504AndIsNotAskedAgain(WorkerPort port, Version version) throws Exception {
        use(port);
        config = config.withTimeouts(new IngressTimeouts(HOUR, HOUR, HOUR, BRIEF, HOUR));
        Call call = caller(version).get();

        Wire actor = first.receive(ACTOR).wire();

        call.assertRefused(504);
        assertThat(rest(actor)).isEmpty();
        assertThat(dialled).hasSize(1);
    }

    @Test
    void theResponseLimitCoversNeitherASlowUploadNorASlowDownload() throws Exception {
        config = config.withTimeouts(new IngressTimeouts(HOUR, HOUR, HOUR, BRIEF, HOUR));
        Call call = caller(Version.HTTP1).begin("POST", 2).send("u");
        Wire actor = first.receive(ACTOR).wire();
        Future<Head> head = inBackground(call::readHead);
        await().during(BRIEF.multipliedBy(2)).until(() -> !head.isDone());
        actor.send("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndo");
        assertThat(head.get().status()).isEqualTo(200);

        call.send("p");

        assertThat(actor.read(2)).isEqualTo("up");
        Future<String> body = inBackground(() -> call.wire().read(4));
        await().during(BRIEF.multipliedBy(2)).until(() -> !body.isDone());
        actor.send("ne");
        assertThat(body.get()).isEqualTo("done");
    }

    @Test
    void aWorkerThatAcceptsButStaysSilentIsGivenUp() throws Exception {
        config = config.withTimeouts(new IngressTimeouts(BRIEF.multipliedBy(2), HOUR, HOUR, HOUR, HOUR));
        bindings.answer(ACTOR, CompletableFuture.failedFuture(new RoutingException(503, "crashed")));

        // The same limit covers the caller's own handshake, which a slow machine may have to try again.
        Reply reply = await().ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> caller(Version.HTTP1).get().read(), Objects::nonNull);

        assertThat(reply.body()).contains("crashed");

        assertEvicted(first, Eviction.UNREACHABLE);
    }

    @Test
    void aHandshakeThatNeverStartsIsClosedOnBothListeners() throws Exception {
        config = config.withTimeouts(new IngressTimeouts(BRIEF, HOUR, HOUR, HOUR, HOUR));

        for (Wire silent :
                List.of(reachTcp(gateway().address()), reachTcp(gateway().connectAddress()))) {
            assertThat(rest(silent)).doesNotContain("HTTP");
        }
    }

    @Test
    void aConnectionThatSendsNoRequestIsClosed() throws Exception {
        config = config.withTimeouts(new IngressTimeouts(HOUR, BRIEF, HOUR, HOUR, HOUR));

        Wire stalled = caller(Version.HTTP1).wire();

        assertThat(rest(stalled)).isEmpty();
        assertThat(dialled).isEmpty();
    }

    @Test
    void anOversizedHeadIsRefused() throws Exception {
        assertThat(caller(Version.HTTP1)
                        .get("x-padding: " + text(100_000))
                        .read()
                        .status())
                .isIn(400, 431);

        assertThat(dialled).isEmpty();
    }

    @Test
    void aFullGatewayTurnsNewConnectionsAwayUntilOneLeaves() throws Exception {
        config = config.withMaxConnections(1);
        Caller holder = caller(Version.HTTP1);
        serveOne(holder, first, ACTOR, 80);

        caller(Version.HTTP1).get().assertRefused(503);
        connectCaller(Version.HTTP1).connect("actor:80").assertRefused(503);

        holder.wire().reset();
        await().until(() -> caller(Version.HTTP1).naming().get().read().status() == 404);
    }

    @Test
    void streamsCountAgainstTheLimitToo() throws Exception {
        config = config.withMaxConnections(1);
        Caller caller = caller(Version.HTTP2);
        Call holder = caller.get();
        Delivery delivery = first.receive(ACTOR);

        caller.get().assertRefused(503);

        delivery.answer("done");
        holder.assertAnswered("done");
        await().until(() -> caller.naming().get().read().status() == 404);
    }

    @Test
    void aLimitBelowOneIsRefused() throws Exception {
        assertThatThrownBy(() -> config.withMaxConnections(0)).isInstanceOf(InvalidInputException.class);
    }
}
