package io.sluice.pep.ingress.routing;

import static io.sluice.pep.ingress.routing.Samples.A;
import static io.sluice.pep.ingress.routing.Samples.B;
import static io.sluice.pep.ingress.routing.Samples.actor;
import static io.sluice.pep.ingress.routing.Samples.binding;
import static io.sluice.pep.ingress.routing.Samples.refusal;
import static io.sluice.pep.ingress.routing.Samples.resumed;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import io.sluice.pep.ingress.routing.RoutingRig.Call;
import io.sluice.proto.substrate.ResumeActorResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("FutureReturnValueIgnored") // Some callers are there only to take up room.
class ResumerTest {
    private static final Binding BOUND = binding(A, 1);

    private RoutingRig rig = new RoutingRig();

    @Test
    void concurrentCallersShareOneCallWhoseAnswerIsStoredBeforeTheyWake() {
        List<CompletableFuture<Binding>> seenOnWaking = Stream.generate(
                        () -> rig.resolve(A).thenApply(binding -> rig.cache.find(A)))
                .limit(20)
                .toList();

        rig.answer(BOUND);

        assertThat(seenOnWaking).allSatisfy(seen -> assertThat(seen).isCompletedWithValue(BOUND));
        assertThat(rig.metric("resume.calls")).isEqualTo(1);
    }

    @Test
    void aMissThatAResumeHasSinceFilledCostsNoCall() {
        rig.resume(BOUND);

        CompletableFuture<Binding> answer = rig.resumer.resumeUnlessCached(A);
        rig.loop.pass(0);

        assertThat(answer).isCompletedWithValue(BOUND);
        assertThat(rig.calls).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "NOT_FOUND, 404, false",
        "FAILED_PRECONDITION, 503, false",
        "ABORTED, 503, true",
        "RESOURCE_EXHAUSTED, 503, true",
        "UNAVAILABLE, 503, true",
        "DEADLINE_EXCEEDED, 504, false",
        "PERMISSION_DENIED, 403, false",
        "UNAUTHENTICATED, 401, false",
        "INTERNAL, 500, false",
        "CANCELLED, 500, false"
    })
    void failuresMapAsInSubstrateAndKeepItsTextFromTheCaller(Status.Code code, int httpStatus, boolean retried) {
        CompletableFuture<Binding> answer = rig.resolve(A);

        failUntilDone(answer, code.toStatus().withDescription("node-17"));

        assertThat(refusal(answer).httpStatus()).isEqualTo(httpStatus);
        assertThat(refusal(answer)).hasMessageNotContaining("node-17").hasNoCause();
        assertThat(rig.calls.size() > 1).isEqualTo(retried);
        assertThat(rig.metric("cache.entries")).isZero();
        assertThat(rig.subscribed).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"worker.test, id", "127.0.0.1:443, id", "'', id", "0.0.0.0, id", "127.0.0.1, ''"})
    void anAnswerWithNoUsableWorkerIs500AndIsNotStored(String address, String spiffeId) {
        CompletableFuture<Binding> answer = rig.resolve(A);

        rig.answer(rig.lastCall(), resumed(BOUND, address, spiffeId));

        assertThat(refusal(answer).httpStatus()).isEqualTo(500);
        assertThat(rig.metric("cache.entries")).isZero();
    }

    @Test
    void anEmptyAnswerIs500() {
        CompletableFuture<Binding> answer = rig.resolve(A);
        rig.answer(rig.lastCall(), ResumeActorResponse.getDefaultInstance());
        assertThat(refusal(answer).httpStatus()).isEqualTo(500);
    }

    @Test
    void retriesBackOffByATenthEachTimeUntilTheBudgetIsSpent() {
        assertThat(failUntilDone(rig.resolve(A), Status.RESOURCE_EXHAUSTED)).isEqualTo(5_000);

        assertThat(rig.calls.size()).isBetween(18, 19);
        for (int i = 1; i < rig.calls.size(); i++) {
            double base = 100 * Math.pow(1.1, i - 1);
            long gap = rig.calls.get(i).atMillis() - rig.calls.get(i - 1).atMillis();
            assertThat(gap).isBetween(Math.round(base), Math.round(base * 1.1));
        }
        assertThat(rig.metric("resume.calls")).isEqualTo(rig.calls.size());
        assertThat(rig.metric("parked")).isZero();
    }

    @Test
    void aSlotIsTakenOnlyAfterAFirstRetryableFailure() {
        rig = new RoutingRig(100, ResumeLimits.of(2));
        CompletableFuture<Binding> first = rig.resolve(A);
        CompletableFuture<Binding> second = rig.resolve(A);
        CompletableFuture<Binding> third = rig.resolve(A);
        assertThat(rig.metric("parked")).isZero();
        assertThat(third).isNotDone();

        rig.fail(Status.UNAVAILABLE);
        assertThat(rig.metric("parked")).isEqualTo(2);
        assertThat(refusal(third)).isSameAs(Refusals.LOT_FULL);
        assertThat(refusal(rig.resolve(A)).httpStatus()).isEqualTo(503);

        rig.loop.pass(110);
        rig.answer(BOUND);
        assertThat(first).isCompletedWithValue(BOUND);
        assertThat(second).isCompletedWithValue(BOUND);
        assertThat(rig.metric("parked")).isZero();
    }

    @Test
    void aFullLotNeverDelaysARunningActor() {
        rig = new RoutingRig(100, new ResumeLimits(1, 1, 100));
        rig.resolve(A);
        rig.fail(Status.RESOURCE_EXHAUSTED);
        rig.loop.pass(110);
        assertThat(rig.calls).hasSize(2);

        CompletableFuture<Binding> warm = rig.resolve(B);
        rig.answer(binding(B, 1));

        assertThat(warm).isCompletedWithValue(binding(B, 1));
        assertThat(rig.metric("parked")).isEqualTo(1);
    }

    @Test
    void withParkingOffOnlyAConflictIsRetried() {
        rig = new RoutingRig(100, ResumeLimits.of(0));

        assertThat(failUntilDone(rig.resolve(A), Status.RESOURCE_EXHAUSTED)).isZero();
        assertThat(failUntilDone(rig.resolve(A), Status.UNAVAILABLE)).isZero();
        assertThat(failUntilDone(rig.resolve(A), Status.ABORTED)).isEqualTo(15_000);
    }

    @Test
    void aCallerThatLeavesFreesItsSlotAndCancelsNothing() {
        CompletableFuture<Binding> leaver = rig.resolve(A);
        rig.fail(Status.UNAVAILABLE);
        rig.loop.pass(110);

        leaver.cancel(true);
        rig.loop.pass(0);
        assertThat(rig.metric("parked")).isZero();
        assertThat(rig.lastCall().answer()).isNotDone();

        rig.answer(BOUND);
        assertThat(rig.cache.find(A)).isEqualTo(BOUND);
    }

    @Test
    void nothingIsRetriedForNobody() {
        CompletableFuture<Binding> leaver = rig.resolve(A);
        rig.fail(Status.UNAVAILABLE);

        leaver.cancel(true);
        rig.loop.pass(6_000);

        assertThat(rig.calls).hasSize(1);
    }

    @Test
    void aResumeInFlightOutlastsTheBudgetAndItsFirstCaller() {
        CompletableFuture<Binding> early = rig.resolve(A);
        rig.loop.pass(9_999);
        CompletableFuture<Binding> late = rig.resolve(A);
        assertThat(early).isNotDone();

        rig.loop.pass(1);
        assertThat(refusal(early).httpStatus()).isEqualTo(504);

        rig.answer(BOUND);
        assertThat(late).isCompletedWithValue(BOUND);
        assertThat(rig.calls).hasSize(1);
    }

    @Test
    void aCallThatNeverReturnsDoesNotShutItsActorOff() {
        rig.resolve(A);
        Call lost = rig.lastCall();
        rig.passHealthy(60);

        CompletableFuture<Binding> next = rig.resolve(A);
        rig.answer(BOUND);

        assertThat(next).isCompletedWithValue(BOUND);
        assertThat(lost.answer()).isNotDone();
    }

    @Test
    void callsInFlightAndWaitingCallersAreBounded() {
        rig = new RoutingRig(100, new ResumeLimits(10, 2, 3));
        rig.resolve(B);
        rig.resolve(A);

        assertThat(refusal(rig.resolve(actor(2)))).isSameAs(Refusals.BUSY);
        assertThat(rig.resolve(A)).isNotDone();
        assertThat(refusal(rig.resolve(A)).httpStatus()).isEqualTo(503);

        rig.answer(BOUND);
        assertThat(rig.resolve(actor(2))).isNotDone();
        assertThat(rig.calls).extracting(Call::actor).containsExactly(B, A, actor(2));
    }

    @Test
    void closingRefusesCallersAndLeavesTheCallAlone() {
        CompletableFuture<Binding> waiting = rig.resolve(A);

        rig.resumer.close();

        assertThat(refusal(waiting)).isSameAs(Refusals.CLOSED);
        assertThat(refusal(rig.resolve(B))).isSameAs(Refusals.CLOSED);
        assertThat(rig.lastCall().answer()).isNotDone();
    }

    /** Fails every attempt at once, and returns how many milliseconds the caller waited. */
    private long failUntilDone(CompletableFuture<Binding> answer, Status status) {
        long start = rig.millis();
        rig.fail(status);
        while (!answer.isDone() && rig.millis() - start < 60_000) {
            rig.loop.pass(1);
            if (!rig.lastCall().answer().isDone()) {
                rig.fail(status);
            }
        }
        return rig.millis() - start;
    }
}
