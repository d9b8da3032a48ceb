package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.actor;
import static io.sluice.pep.client.Wire.policy;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class HoldTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final Rig rig = Rig.connected(ClientLimits.DEFAULT.withMaxEntries(2));

    @Test
    void usedAndIdleEntriesLastUntilTheHoldExpiresEvenIfTheClockIsSetBack() {
        Request tunnel = rig.grant(A, "g1");
        rig.grant(B, "g1").lease().close();
        rig.session.hold(HOUR);
        rig.loop.stepWallClock(-HOUR.toMillis());

        rig.loop.advance(HOUR.toMillis() - 1);
        assertThat(tunnel.revocations()).isEmpty();
        assertThat(rig.acquire(B).generation()).isEqualTo("g1");
        assertThat(rig.session.isReady()).isTrue();

        rig.loop.advance(100);
        assertThat(tunnel.revocations()).containsExactly(Revocation.STALE);
        assertThat(rig.acquire(B).answer()).isEqualTo(Refusal.STALE);
        assertThat(rig.session.isReady()).isFalse();
    }

    @Test
    void aHoldGivenLongAfterTheBoundRevivesTheCacheButNoOldLease() {
        Request tunnel = rig.grant(A, "g1");
        rig.loop.advance(HOUR.toMillis());

        rig.session.hold(HOUR);

        assertThat(rig.acquire(A).generation()).isEqualTo("g1");
        assertThat(tunnel.lease().isValid()).isFalse();
    }

    @Test
    void changesApplyDuringAHoldAndAStaleAnswerToAMissGrantsNothing() {
        Request tunnel = rig.grant(A, "g1");
        outlastTheBound();

        rig.push(policy(A, "g2"));

        assertThat(tunnel.revocations()).containsExactly(Revocation.REPLACED);
        assertThat(rig.acquire(A).generation()).isEqualTo("g2");
        assertThat(rig.grant(B, "g1").answer()).isEqualTo(Refusal.STALE);
    }

    @Test
    void aStaleGrantToAnActorThatWasDeniedIsNotHeld() {
        rig.grant(A, "g1");
        rig.remove(A);
        outlastTheBound();

        rig.push(policy(A, "g2"));

        assertThat(rig.acquire(A).answer()).isEqualTo(Refusal.STALE);
    }

    @Test
    void aMissDoesNotEvictWhatIsHeld() {
        rig.grant(A, "g1").lease().close();
        rig.grant(B, "g1").lease().close();
        outlastTheBound();

        assertThat(rig.acquire(actor(1)).answer()).isEqualTo(Refusal.CACHE_FULL);
        assertThat(rig.acquire(A).generation()).isEqualTo("g1");
    }

    @Test
    void aClientThatWasNeverCurrentHasNothingToHold() {
        Rig cold = new Rig(ClientLimits.DEFAULT, 1);

        cold.session.hold(HOUR);

        assertThat(cold.session.isReady()).isFalse();
    }

    /** Leaves the client held, on a stream to an edge that has been stalled for longer than the bound. */
    private void outlastTheBound() {
        long stalledAt = rig.wall();
        rig.session.hold(HOUR);
        rig.loop.advance(61_000);
        rig.awaitStream();
        rig.progress(stalledAt, stalledAt);
    }
}
