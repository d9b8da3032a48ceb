package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.confirmation;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StalenessTest {
    private final Rig rig = Rig.connected();

    @Test
    void anIdleHealthySystemNeverGoesStaleOrReconnects() {
        Request held = rig.grant(A, "g1");

        rig.everySecond(3_600, () -> rig.progress(rig.wall() - 1_000, rig.wall() - 1_000));

        assertThat(held.lease().isValid()).isTrue();
        assertThat(rig.streams).hasSize(1);
        assertThat(rig.metric("staleness")).isEqualTo(1);
    }

    @Test
    void withNoEdgeLeasesLastUntilTheBoundAndRecoveryNeedsNoRestart() {
        Request held = rig.grant(A, "g1");

        rig.loop.advance(60_000);
        assertThat(held.revocations()).isEmpty();
        assertThat(rig.acquire(A).generation()).isEqualTo("g1");
        assertThat(rig.session.isReady()).isTrue();

        rig.loop.advance(100);
        assertThat(held.revocations()).containsExactly(Revocation.STALE);
        assertThat(rig.acquire(A).answer()).isEqualTo(Refusal.STALE);
        assertThat(rig.session.isReady()).isFalse();
        assertThat(rig.metric("staleness")).isEqualTo(60.1);

        rig.awaitStream();
        rig.progress();
        rig.push(confirmation(A, "g1"));
        Request recovered = rig.acquire(A);
        assertThat(recovered.generation()).isEqualTo("g1");
        assertThat(held.lease().isValid()).isFalse();
        assertThat(rig.session.isReady()).isTrue();

        rig.loop.advance(60_100);
        assertThat(recovered.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void aStalledPartitionCutsOnlyItsOwnActors() {
        Request healthy = rig.grant(A, "g1");
        Request stalled = rig.grant(B, "g1");
        long stalledAt = rig.wall();

        rig.everySecond(61, () -> {
            rig.progress(rig.wall(), stalledAt);
            rig.push(confirmation(A, "g1"), confirmation(B, "g1"));
        });

        assertThat(stalled.revocations()).containsExactly(Revocation.STALE);
        assertThat(healthy.lease().isValid()).isTrue();
        assertThat(rig.session.isReady()).isTrue();
    }

    @Test
    void progressCountsOnlyForEntriesThatItsOwnStreamConfirmed() {
        Request confirmed = rig.grant(A, "g1");
        Request unconfirmed = rig.grant(B, "g1");
        rig.cutStream();
        rig.progress();
        rig.push(confirmation(A, "g1"));

        rig.everySecond(61, rig::progress);

        assertThat(unconfirmed.revocations()).containsExactly(Revocation.STALE);
        assertThat(confirmed.lease().isValid()).isTrue();
    }

    @Test
    void movingToAnEdgeThatHasProvedLessKeepsWhatWasAlreadyProved() {
        Request held = rig.grant(A, "g1");
        rig.cutStream();

        rig.progress(0, 0);
        rig.push(confirmation(A, "g1"));
        assertThat(held.lease().isValid()).isTrue();

        rig.loop.advance(60_100);
        assertThat(held.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void anAnswerGrantsNothingUntilItsPartitionIsProvedCurrent() {
        Rig cold = new Rig(ClientLimits.DEFAULT, 1);
        cold.progress(0, cold.wall() - 60_001);
        Request unproved = cold.grant(A, "g1");

        assertThat(cold.grant(B, "g1").answer()).isEqualTo(Refusal.STALE);
        assertThat(unproved.answer()).isNull();
        assertThat(cold.session.isReady()).isFalse();

        cold.progress();
        assertThat(unproved.generation()).isEqualTo("g1");
        assertThat(cold.acquire(B).generation()).isEqualTo("g1");
        assertThat(cold.session.isReady()).isTrue();
    }

    @Test
    void aLateEntryOnALaggingPartitionExpiresOnThatPartitionsTime() {
        Rig lagging = new Rig(ClientLimits.DEFAULT, 1);
        lagging.progress(lagging.wall(), lagging.wall() - 59_000);
        lagging.grant(A, "g1");
        Request late = lagging.grant(B, "g1");

        lagging.loop.advance(1_100);

        assertThat(late.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void aTimeFromTheFutureProvesNothing() {
        Request held = rig.grant(A, "g1");

        rig.everySecond(61, () -> {
            rig.progress(rig.wall() + 5_001, Long.MAX_VALUE);
            rig.push(confirmation(A, "g1"));
        });

        assertThat(held.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void aTimeWithinTheAllowedSkewCountsAsNowAndNoLater() {
        Request held = rig.grant(A, "g1");
        rig.loop.advance(1_000);
        rig.progress(rig.wall() + 5_000, rig.wall() + 5_000);

        rig.loop.advance(60_000);
        assertThat(held.revocations()).isEmpty();
        rig.loop.advance(100);
        assertThat(held.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void aPausedProcessGrantsNothingOnWakingEvenBeforeItsLoopRuns() {
        Request held = rig.grant(A, "g1");

        rig.loop.pause(60_001);

        assertThat(Request.to(rig.cache, A).answer()).isEqualTo(Refusal.STALE);
        assertThat(held.lease().isValid()).isFalse();
        assertThat(held.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void aSuspendedMachineIsCaughtByTheWallClock() {
        Request held = rig.grant(A, "g1");

        rig.loop.stepWallClock(60_001);
        rig.loop.advance(100);

        assertThat(held.revocations()).containsExactly(Revocation.STALE);
    }

    @Test
    void settingTheWallClockBackDoesNotStretchTheBound() {
        Request held = rig.grant(A, "g1");

        rig.loop.stepWallClock(-3_600_000);
        rig.loop.advance(60_100);

        assertThat(held.revocations()).containsExactly(Revocation.STALE);
    }
}
