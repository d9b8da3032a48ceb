package io.sluice.interop;

import static io.sluice.interop.RecordingActor.HELD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.grpc.Status;
import io.sluice.interop.EnvoySite.Actor;
import io.sluice.pep.testing.Wire;
import io.sluice.pep.testing.Wire.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a request through Envoy when its Actor is no longer where it was. */
@ParameterizedClass
@ValueSource(strings = {"envoy.yaml", "envoy-hit-path.yaml"})
class EnvoyRetryTest {
    private static final String[] ASKING_FOR_RETRIES = {
        "x-envoy-retry-on: 5xx,reset,gateway-error,retriable-status-codes",
        "x-envoy-retriable-status-codes: 502,503",
        "x-envoy-retriable-header-names: content-length",
        "x-envoy-max-retries: 3",
        "x-envoy-hedge-on-per-try-timeout: true",
        "x-envoy-upstream-rq-per-try-timeout-ms: 1",
        "x-envoy-internal: true",
        "x-forwarded-for: 127.0.0.1"
    };

    @AutoClose
    private final EnvoySite site;

    EnvoyRetryTest(String config, @TempDir Path dir) {
        site = new EnvoySite(config, dir, 1);
    }

    @Test
    void aRequestFindsAnActorThatWasJustSuspendedOrMoved() throws IOException {
        for (Consumer<Actor> change : List.<Consumer<Actor>>of(Actor::suspend, Actor::move)) {
            findsTheActor(change, "GET", "", 2);
            findsTheActor(change, "POST", "an order", 2);
            findsTheActor(change, "POST", "x".repeat(65_536), 2);
            // These could not be sent again, so no remembered binding is tried.
            findsTheActor(change, "POST", "x".repeat(65_537), 1);
            findsTheActor(change, "POST", "x".repeat(2 << 20), 1);
        }
    }

    private void findsTheActor(Consumer<Actor> change, String method, String body, int attempts) throws IOException {
        Actor actor = site.warmActor();
        change.accept(actor);
        long calls = site.control.calls();

        Message reply = site.send(actor.request(method, "/order", body));

        assertThat(reply.status())
                .as("%s of %d bytes: %s", method, body.length(), reply.head())
                .isEqualTo(200);
        assertThat(reply.body()).isEqualTo(body);
        assertThat(reply.head()).contains("x-envoy-attempt-count: " + attempts).doesNotContain("stale");
        assertThat(actor.server.deliveries("/order")).isOne();
        assertThat(site.control.calls()).isEqualTo(calls + 1);
    }

    @Test
    void aBodyOfUnknownLengthIsNotRiskedOnARememberedBinding() throws IOException {
        Actor actor = site.warmActor();
        actor.suspend();
        String body = "x".repeat(0x20000);

        Message reply = site.send("POST /order HTTP/1.1\r\nhost: shop.test\r\nate-target-actor: " + actor.name
                + "\r\ntransfer-encoding: chunked\r\n\r\n20000\r\n" + body + "\r\n0\r\n\r\n");

        assertThat(reply.head()).contains("200 OK", "x-envoy-attempt-count: 1");
        assertThat(reply.body()).isEqualTo(body);
    }

    @Test
    void afterARetryTheOldWorkerIsNotTriedAgain() throws IOException {
        Actor actor = site.warmActor();
        actor.move();
        site.send(actor.request("GET", "/", ""));

        assertThat(site.send(actor.request("GET", "/", "")).head()).contains("200 OK", "x-envoy-attempt-count: 1");
        assertThat(site.control.calls()).isEqualTo(2);
    }

    @Test
    void aVanishedWorkerIsEvictedWithinTheRequest() throws IOException {
        Actor actor = site.warmActor();
        actor.loseWorker();
        // A POST written to a connection that is just closing might have arrived, and rightly fails.
        await().until(() -> site.envoy.stat("cluster.workers.upstream_cx_active") == 0);

        Message first = site.send(actor.request("POST", "/order", "an order"));
        Message next = site.send(actor.request("GET", "/", ""));

        assertThat(first.head()).contains("200 OK", "x-envoy-attempt-count: 2");
        assertThat(actor.server.deliveries("/order")).isOne();
        assertThat(next.head()).contains("200 OK", "x-envoy-attempt-count: 1");
    }

    @Test
    void aGetThatBreaksOffIsSentAgainFromEitherHop() throws IOException {
        for (boolean onTheRetryHop : List.of(false, true)) {
            Actor actor = site.warmActor();

            assertThat(cutOff(actor, onTheRetryHop, actor.request("GET", HELD, ""))
                            .status())
                    .isEqualTo(200);
            assertThat(actor.server.deliveries(HELD)).isEqualTo(2);
        }
    }

    @Test
    void aPostThatBreaksOffIsNeverDeliveredTwiceWhateverItsCallerAsks() throws IOException {
        for (boolean onTheRetryHop : List.of(false, true)) {
            Actor actor = site.warmActor();
            String request = actor.request("POST", HELD, "an order", ASKING_FOR_RETRIES);

            Message reply = cutOff(actor, onTheRetryHop, request);

            assertThat(reply.status()).isEqualTo(502);
            assertThat(reply.head()).doesNotContain("stale");
            assertThat(actor.server.deliveries(HELD)).isOne();
        }
    }

    @Test
    void aPostThatItsActorFailsIsNotDeliveredAgainWhateverItsCallerAsks() throws IOException {
        Actor actor = site.warmActor();
        String asking = String.join("\r\n", ASKING_FOR_RETRIES);
        Map<String, Wire> callers = Map.of(
                "/direct", site.connect(), "/tunnelled", site.tunnel("ate-target-actor: " + actor.name + "\r\n"));

        for (Map.Entry<String, Wire> caller : callers.entrySet()) {
            String request = actor.request("POST", caller.getKey(), "an order", "reply-status: 503", asking);

            assertThat(caller.getValue().send(request).readMessage().status()).isEqualTo(503);
            assertThat(actor.server.deliveries(caller.getKey())).isOne();
        }
    }

    @Test
    void aResetEvictsEvenIfTheRequestCannotBeSentAgain() throws IOException {
        Actor actor = site.newActor();

        assertThat(cutOff(actor, false, actor.request("POST", HELD, "an order")).status())
                .isEqualTo(502);

        await().until(() -> site.count("cache.evictions", "cause", "reset") == 1);
        assertThat(site.send(actor.request("GET", "/", "")).head()).contains("200 OK", "x-envoy-attempt-count: 1");
    }

    /** Suspends the Actor while it holds the request. */
    private Message cutOff(Actor actor, boolean onTheRetryHop, String request) throws IOException {
        if (onTheRetryHop) {
            actor.move();
        }
        Wire caller = site.connect().send(request);
        actor.server.awaitHeld();
        actor.suspend();
        return caller.readMessage();
    }

    @Test
    void errorsKeepTheirStatusesOnEitherHop() throws IOException {
        Map<Status, Integer> statuses = Map.of(
                Status.NOT_FOUND, 404,
                Status.FAILED_PRECONDITION, 503,
                Status.DEADLINE_EXCEEDED, 504,
                Status.PERMISSION_DENIED, 403,
                Status.UNAUTHENTICATED, 401,
                Status.INTERNAL, 500);
        for (Map.Entry<Status, Integer> expected : statuses.entrySet()) {
            Actor actor = site.warmActor();
            actor.suspend();
            actor.refusal = expected.getKey();

            Message retried = site.send(actor.request("GET", "/", ""));
            Message cold = site.send(actor.request("GET", "/", ""));

            assertThat(List.of(retried.status(), cold.status())).containsOnly(expected.getValue());
            assertThat(retried.head()).contains("x-envoy-attempt-count: 2");
            assertThat(cold.head()).doesNotContain("x-envoy-attempt-count: 2");
            assertThat(retried.body()).isNotEmpty().isEqualTo(cold.body());
        }
    }

    @Test
    void aWorkerThatNeverHasTheActorCostsFourAttempts() throws IOException {
        Actor actor = site.warmActor();
        site.workers.getFirst().evict(actor.name);

        Message reply = site.send(actor.request("POST", "/order", "an order"));

        assertThat(reply.status()).isEqualTo(421);
        assertThat(reply.head()).contains("x-envoy-attempt-count: 4").doesNotContain("stale");
    }
}
