package io.sluice.pep.ingress.extproc;

import static io.sluice.pep.ingress.Identities.transport;
import static io.sluice.pep.ingress.extproc.Phases.NAMED;
import static io.sluice.pep.ingress.extproc.Phases.destination;
import static io.sluice.pep.ingress.extproc.Phases.get;
import static io.sluice.pep.ingress.extproc.Phases.post;
import static io.sluice.pep.ingress.extproc.Phases.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.envoyproxy.envoy.extensions.filters.http.ext_proc.v3.ProcessingMode.BodySendMode;
import io.envoyproxy.envoy.service.ext_proc.v3.HttpBody;
import io.envoyproxy.envoy.service.ext_proc.v3.HttpTrailers;
import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingRequest;
import io.envoyproxy.envoy.service.ext_proc.v3.ProtocolConfiguration;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.tls.AllowList;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Who may open a stream, what it may carry, and how it ends. */
@Timeout(20)
class StreamsTest {
    private static final HttpBody.Builder PIECE =
            HttpBody.newBuilder().setBody(ByteString.copyFromUtf8("piece")).setEndOfStream(true);

    private final CompletableFuture<ResumeActorResponse> slowResume = new CompletableFuture<>();

    @AutoClose
    private final Rig rig = new Rig(routing -> routing.withParking(1), config -> config.withMaxStreams(2));

    @Test
    void onlyAListedEnvoyIsServed() {
        var config = ExtProcConfig.of(
                Rig.ANY_PORT, transport("spiffe://test/ingress"), AllowList.of(List.of("spiffe://test/envoy")));
        try (Rig secure = new Rig(routing -> routing, plain -> config)) {
            ManagedChannel stranger = dial(secure, "spiffe://test/stranger");
            ManagedChannel envoy = dial(secure, "spiffe://test/envoy");
            try {
                assertThat(new EnvoyStream(stranger, false).send(get(NAMED)).end())
                        .isEqualTo(Status.Code.PERMISSION_DENIED);
                assertThat(secure.control.calls()).isZero();
                assertThat(destination(new EnvoyStream(envoy, false).ask(get(NAMED))))
                        .containsKey("local");
                eventually(() -> HealthGrpc.newBlockingStub(envoy)
                                .check(HealthCheckRequest.getDefaultInstance())
                                .getStatus()
                        == ServingStatus.SERVING);
            } finally {
                stranger.shutdownNow();
                envoy.shutdownNow();
            }
        }
    }

    @Test
    void aCancelledStreamLeavesItsResumeToFinishAndBeCached() {
        waiting().close();
        eventually(() -> rig.count("extproc.streams") == 0);

        finishResume();

        eventually(() -> rig.router.cached(new ActorName("team", "agent")) != null);
        assertThat(rig.control.calls()).isEqualTo(1);
    }

    @Test
    void aFullLotGives503UntilACancelledStreamFreesItsSlot() {
        rig.actors = actor -> CompletableFuture.failedFuture(Status.ABORTED.asRuntimeException());
        EnvoyStream parked = rig.open().send(get(NAMED));
        eventually(() -> rig.count("parked") == 1);
        assertThat(status(rig.ask(get("ate-target-actor=team/other")))).isEqualTo(503);

        // Nothing but the cancellation can free the slot while the next attempt hangs.
        rig.actors = actor -> slowResume;
        parked.close();

        eventually(() -> rig.count("parked") == 0);
    }

    @Test
    void messagesSentDuringAResumeAreAnsweredInOrderAndPassUnchanged() {
        EnvoyStream stream = waiting()
                .send(ProcessingRequest.newBuilder().setRequestBody(PIECE))
                .send(ProcessingRequest.newBuilder().setRequestTrailers(HttpTrailers.getDefaultInstance()))
                .send(ProcessingRequest.newBuilder().setResponseBody(PIECE))
                .send(ProcessingRequest.newBuilder().setResponseTrailers(HttpTrailers.getDefaultInstance()))
                .halfClose();
        finishResume();

        assertThat(stream.reply().hasRequestHeaders()).isTrue();
        for (String phase : List.of("request_body", "request_trailers", "response_body", "response_trailers")) {
            assertThat(stream.reply().toString()).isEqualToIgnoringWhitespace(phase + " {}");
        }
        assertThat(stream.end()).isEqualTo(Status.Code.OK);
        eventually(() -> rig.count("extproc.streams") == 0);
    }

    @Test
    void aBodyInFullDuplexIsGivenBack() {
        EnvoyStream stream = rig.open();
        stream.ask(post(NAMED)
                .setProtocolConfig(
                        ProtocolConfiguration.newBuilder().setRequestBodyMode(BodySendMode.FULL_DUPLEX_STREAMED)));

        var returned = stream.ask(ProcessingRequest.newBuilder().setRequestBody(PIECE))
                .getRequestBody()
                .getResponse()
                .getBodyMutation()
                .getStreamedResponse();

        assertThat(returned.getBody()).isEqualTo(PIECE.getBody());
        assertThat(returned.getEndOfStream()).isTrue();
    }

    @Test
    void aStreamOverTheLimitGets503UntilAnotherEnds() {
        EnvoyStream first = rig.open();
        first.ask(get(NAMED));
        rig.open().ask(get(NAMED));
        assertThat(status(rig.ask(get(NAMED)))).isEqualTo(503);

        first.halfClose();
        eventually(() -> rig.count("extproc.streams") == 1);

        assertThat(rig.ask(get(NAMED)).hasRequestHeaders()).isTrue();
    }

    @Test
    void aMessageThatCannotBeServedFailsItsStreamRatherThanLetTheRequestPass() {
        var huge = ProcessingRequest.newBuilder()
                .setRequestBody(HttpBody.newBuilder().setBody(ByteString.copyFrom(new byte[2 << 20])));
        assertEnds(rig.open().send(huge), Status.Code.RESOURCE_EXHAUSTED);
        assertEnds(rig.open().send(ProcessingRequest.newBuilder()), Status.Code.INVALID_ARGUMENT);
        assertEnds(rig.open().send(get(NAMED).setObservabilityMode(true)), Status.Code.INVALID_ARGUMENT);
        assertEnds(rig.open().send(get(NAMED)).send(get(NAMED)), Status.Code.INVALID_ARGUMENT);
    }

    @Test
    void aDrainWaitsForARequestThatIsUnderWay() {
        EnvoyStream stream = waiting().halfClose();
        CompletableFuture<Void> drained = CompletableFuture.runAsync(() -> rig.server.drain(Duration.ofSeconds(15)));
        eventually(() -> !rig.server.isReady());
        assertThat(drained).isNotDone();

        finishResume();

        assertThat(destination(stream.reply())).containsEntry("local", "127.0.1.1:443");
        assertThat(drained).succeedsWithin(Duration.ofSeconds(10));
    }

    private void assertEnds(EnvoyStream stream, Status.Code code) {
        assertThat(stream.end()).isEqualTo(code);
        eventually(() -> rig.count("extproc.streams") == 0);
    }

    private EnvoyStream waiting() {
        rig.actors = actor -> slowResume;
        EnvoyStream stream = rig.open().send(get(NAMED));
        eventually(() -> rig.control.calls() == 1);
        return stream;
    }

    private void finishResume() {
        slowResume.complete(Rig.runningOn("127.0.1.1", 1).join());
    }

    private static ManagedChannel dial(Rig rig, String spiffeId) {
        return transport(spiffeId).channel(Rig.at(rig.server.address())).build();
    }

    /** Gives up sooner than the parking budget runs out. */
    private static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(4)).until(condition);
    }
}
