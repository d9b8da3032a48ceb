package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.confirmation;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.client.stream.Rebalancer;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RebalancingTest {
    private final Rig rig = Rig.connected();
    private final Request tunnel = rig.grant(A, "g1");

    /** Only its transport is used: the streams that the rebalancer opens on it. */
    private final Rig other = new Rig(ClientLimits.DEFAULT, 2);

    @BeforeEach
    void beginATrial() {
        other.streams.clear();
        new Rebalancer(rig.session, () -> other, Duration.ofMinutes(1), new Random(1)).start();
        for (int seconds = 0; seconds < 90 && other.streams.isEmpty(); seconds++) {
            rig.everySecond(1, rig::progress);
        }
    }

    @Test
    void theSessionMovesOnceTheOtherEdgeHasShownItselfCurrentAndCutsNothing() {
        assertThat(rig.stream().open).isTrue();

        other.progress(rig.wall(), rig.wall());
        assertThat(rig.stream().open).isFalse();
        assertThat(other.stream().presented).isEqualTo(Wire.at(10));
        other.progress(rig.wall(), rig.wall());
        other.push(confirmation(A, "g1"));

        assertThat(other.stream().subscribed()).containsExactly(A);
        assertThat(tunnel.lease().isValid()).isTrue();
    }

    @Test
    void anEdgeThatIsBehindOnOnePartitionIsPassedOver() {
        other.progress(rig.wall(), 0);

        assertThat(rig.edgesLeft).isZero();
        assertThat(other.edgesLeft).isEqualTo(1);
    }

    @Test
    void aSilentEdgeIsPassedOver() {
        rig.everySecond(6, rig::progress);

        assertThat(rig.edgesLeft).isZero();
        assertThat(other.edgesLeft).isEqualTo(1);
    }
}
