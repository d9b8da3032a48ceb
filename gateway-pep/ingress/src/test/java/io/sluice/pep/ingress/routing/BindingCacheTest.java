package io.sluice.pep.ingress.routing;

import static io.sluice.pep.ingress.routing.Samples.A;
import static io.sluice.pep.ingress.routing.Samples.B;
import static io.sluice.pep.ingress.routing.Samples.actor;
import static io.sluice.pep.ingress.routing.Samples.binding;
import static io.sluice.pep.ingress.routing.Samples.sent;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BindingCacheTest {
    private static final Binding OLD = binding(A, 3);
    private static final Binding NEW = binding(A, 6);
    private static final Binding NAMESAKE = binding(A, "namesake", 1);

    private RoutingRig rig = new RoutingRig();

    @Test
    void fiftyWarmActorsCostFiftyCallsHoweverLongTheLoadLasts() {
        for (int second = 0; second < 700; second++) {
            for (int i = 0; i < 50; i++) {
                if (rig.cache.find(actor(i)) == null) {
                    confirm(binding(actor(i), 1));
                }
            }
            rig.passHealthy(1);
        }

        assertThat(rig.metric("resume.calls")).isEqualTo(50);
        assertThat(rig.metric("cache.misses")).isEqualTo(50);
        assertThat(rig.metric("cache.hits")).isEqualTo(699 * 50);
    }

    @Test
    void anUnconfirmedEntryExpiresAfterFiveSeconds() {
        rig.resume(OLD);
        rig.passHealthy(4);
        rig.loop.pass(999);
        assertThat(served()).isEqualTo(OLD);

        rig.loop.pass(1);
        assertThat(served()).isNull();
        assertThat(served()).isNull();
        assertThat(rig.evictions("expired")).isEqualTo(1);
    }

    @Test
    void aConfirmedEntryExpiresFiveSecondsAfterTheEdgeWasLastHeard() {
        confirm(OLD);
        rig.passHealthy(30);
        rig.loop.pass(4_999);
        assertThat(served()).isEqualTo(OLD);

        rig.loop.pass(1);
        assertThat(served()).isNull();
    }

    @Test
    void aConfirmedEntryExpiresOnceTheEdgesProofIsStale() {
        confirm(OLD);
        long stalledAt = rig.millis();
        for (int i = 0; i < RoutingRig.MAX_STALENESS.toSeconds() * 2; i++) {
            rig.loop.pass(500);
            // The client leaves a lagging edge, and the next is no further on.
            rig.send(Samples.progress(stalledAt));
            rig.show(OLD);
        }
        assertThat(served()).isEqualTo(OLD);

        rig.loop.pass(1);
        assertThat(served()).isNull();
    }

    @Test
    void aNewStreamVouchesOnlyForWhatItHasAnswered() {
        confirm(OLD);
        confirm(binding(B, 1));

        rig.reconnect();
        assertThat(rig.subscribed).containsExactlyInAnyOrder(A, B);
        rig.show(OLD);
        rig.passHealthy(5);

        assertThat(served()).isEqualTo(OLD);
        assertThat(rig.cache.find(B)).isNull();
    }

    @Test
    void anUpdateMovesAnEntryAtOnce() {
        rig.resume(OLD);
        rig.show(NEW);

        assertThat(served()).isEqualTo(NEW);
        assertThat(rig.evictions("moved")).isEqualTo(1);
    }

    @Test
    void aRemovalDropsAConfirmedEntryAndSomeoneElsesResumeFillsItAgain() {
        confirm(OLD);
        rig.withdraw(A);
        assertThat(served()).isNull();
        assertThat(rig.evictions("removed")).isEqualTo(1);

        rig.show(NEW);
        assertThat(served()).isEqualTo(NEW);
        assertThat(rig.calls).hasSize(1);
    }

    @Test
    void aLaggingEdgeDoesNotUndoAFreshResume() {
        confirm(OLD);
        rig.resume(NEW);

        rig.withdraw(A);
        rig.show(binding(A, 5));
        rig.withdraw(A);
        assertThat(served()).isEqualTo(NEW);

        rig.show(NEW);
        rig.passHealthy(10);
        assertThat(served()).isEqualTo(NEW);
    }

    @Test
    void anOlderBindingDoesNotFillAnEntryThatHasExpired() {
        rig.resume(NEW);
        rig.passHealthy(5);
        assertThat(served()).isNull();

        rig.show(OLD);
        assertThat(served()).isNull();
    }

    @Test
    void aSlowResumeDoesNotUndoTheEdge() {
        confirm(OLD);
        CompletableFuture<Binding> slow = rig.resolve(A);
        rig.show(NEW);
        rig.answer(OLD);

        assertThat(slow).isCompletedWithValue(OLD);
        assertThat(served()).isEqualTo(NEW);
    }

    @Test
    void aRestoredControlPlaneIsBelievedOnceTheNewerBindingHasFailed() {
        confirm(NEW);
        rig.passHealthy(1);
        rig.resume(OLD);
        assertThat(served()).isEqualTo(NEW);

        rig.cache.evict(NEW, Eviction.STALE);
        rig.resume(OLD);
        rig.show(NEW);
        assertThat(served()).isEqualTo(OLD);
    }

    @Test
    void aNamesakeThatTheEdgeShowsAfterOursIsItsSuccessor() {
        confirm(OLD);
        CompletableFuture<Binding> slow = rig.resolve(A);
        rig.withdraw(A);
        rig.show(NAMESAKE);
        rig.answer(OLD);

        assertThat(slow).isDone();
        assertThat(served()).isEqualTo(NAMESAKE);
    }

    @Test
    void aNamesakeFromAnEdgeThatHasYetToShowOursIsLeftToTheNextResume() {
        rig.resume(NAMESAKE);
        rig.show(NEW);
        assertThat(served()).isEqualTo(NAMESAKE);

        rig.passHealthy(5);
        assertThat(served()).isNull();
        rig.resume(NEW);
        rig.passHealthy(10);
        assertThat(served()).isEqualTo(NEW);
    }

    @ParameterizedTest
    @EnumSource(Eviction.class)
    void aFailedBindingComesBackOnlyByAFreshResumeAndIsThenConfirmedAgain(Eviction cause) {
        confirm(OLD);
        rig.cache.evict(OLD, cause);
        rig.cache.evict(OLD, cause);
        rig.reconnect();
        rig.show(OLD);
        assertThat(served()).isNull();
        assertThat(rig.evictions(cause.name().toLowerCase(Locale.ROOT))).isEqualTo(1);

        rig.resume(OLD);
        rig.passHealthy(10);
        assertThat(served()).isEqualTo(OLD);
    }

    @Test
    void aLateFailureOfAnEarlierBindingEvictsNothing() {
        confirm(OLD);
        rig.show(NEW);
        rig.cache.evict(OLD, Eviction.RESET);
        assertThat(served()).isEqualTo(NEW);
    }

    @Test
    void anEdgeBindingWithoutAnAddressOrIdentityIsNeverRoutedTo() {
        confirm(OLD);
        rig.send(Samples.update(A, sent(NEW).clearWorkerSpiffeId()));
        assertThat(served()).isNull();
        rig.send(Samples.update(A, sent(NEW).setWorkerAddress("worker.test")));
        assertThat(served()).isNull();

        rig.resume(NEW);
        assertThat(served()).isEqualTo(NEW);
    }

    @Test
    void aDeletedActorIsForgottenAndUnsubscribed() {
        confirm(OLD);
        CompletableFuture<Binding> answer = rig.resolve(A);
        rig.fail(Status.NOT_FOUND);

        assertThat(answer).isCompletedExceptionally();
        assertThat(served()).isNull();
        assertThat(rig.subscribed).isEmpty();
    }

    @Test
    void aFullCacheKeepsTheActorThatIsInUse() {
        rig = new RoutingRig(2, ResumeLimits.of(1));
        rig.resume(OLD);
        for (int i = 1; i <= 10; i++) {
            assertThat(served()).isEqualTo(OLD);
            rig.resume(binding(actor(i), 1));
        }

        assertThat(rig.subscribed).containsExactlyInAnyOrder(A, actor(10));
        assertThat(rig.metric("cache.entries")).isEqualTo(2);
        assertThat(rig.evictions("capacity")).isEqualTo(9);
    }

    @Test
    void anUnusedEntryGoesAndUnsubscribes() {
        confirm(OLD);
        confirm(binding(B, 1));
        assertThat(served()).isEqualTo(OLD);

        rig.passHealthy(BindingCache.IDLE.toSeconds());
        assertThat(rig.subscribed).containsExactly(A);

        rig.passHealthy(BindingCache.IDLE.toSeconds());
        assertThat(rig.subscribed).isEmpty();
        assertThat(rig.evictions("idle")).isEqualTo(2);
    }

    private void confirm(Binding binding) {
        rig.resume(binding);
        rig.show(binding);
    }

    private Binding served() {
        return rig.cache.find(A);
    }
}
