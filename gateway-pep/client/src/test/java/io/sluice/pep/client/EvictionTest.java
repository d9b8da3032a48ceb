package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.actor;
import static io.sluice.pep.client.Wire.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.sluice.api.name.ActorIdentity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EvictionTest {
    private final Rig rig = Rig.connected(ClientLimits.DEFAULT.withMaxEntries(2));

    @Test
    void aMissOnAFullCacheEvictsAndUnsubscribesTheEntryThatWasNotUsedAgain() {
        rig.grant(A, "g1").lease().close();
        rig.grant(B, "g1").lease().close();
        rig.acquire(A).lease().close();

        assertThat(rig.grant(actor(1), "g1").generation()).isEqualTo("g1");

        assertThat(rig.stream().unsubscribed()).containsExactly(B);
        assertThat(rig.metric("entries")).isEqualTo(2);
    }

    @Test
    void leasesAndWaitersPinTheirEntriesAndCountAgainstTheLimit() {
        Request held = rig.grant(A, "g1");
        rig.acquire(B);

        assertThat(rig.acquire(actor(1)).answer()).isEqualTo(Refusal.CACHE_FULL);
        assertThat(rig.acquire(A).lease().isValid()).isTrue();
        assertThat(rig.stream().unsubscribed()).isEmpty();

        rig.loop.advance(3_000);
        assertThat(rig.grant(actor(1), "g1").generation()).isEqualTo("g1");
        assertThat(rig.stream().unsubscribed()).containsExactly(B);
        assertThat(held.lease().isValid()).isTrue();
    }

    @Test
    void anEntryThatWasPassedOverWhilePinnedCanBeEvictedOnceReleased() {
        rig.grant(A, "g1").lease().close();
        Request again = rig.acquire(A);
        rig.grant(B, "g1");
        assertThat(rig.acquire(actor(1)).answer()).isEqualTo(Refusal.CACHE_FULL);

        again.lease().close();
        rig.acquire(actor(1));

        assertThat(rig.stream().unsubscribed()).containsExactly(A);
    }

    @Test
    void aRevokedLeaseAndACancelledRequestPinNothing() {
        rig.grant(A, "g1");
        rig.push(policy(A, "g2"));
        rig.acquire(B).future().cancel(false);
        rig.push(policy(B, "g1"));

        rig.acquire(actor(1));
        rig.acquire(actor(2));

        assertThat(rig.stream().unsubscribed()).containsExactly(A, B);
    }

    @Test
    void anEvictedActorIsLookedUpAgainAndLateNewsOfItIsIgnored() {
        rig.grant(A, "g1").lease().close();
        rig.grant(B, "g1");
        rig.grant(actor(1), "g1").lease().close();
        rig.push(policy(A, "g2"));

        assertThat(rig.acquire(A).answer()).isNull();
        assertThat(rig.stream().subscribed()).containsExactly(A, B, actor(1), A);
    }

    @Test
    void anUnusedEntryIsDroppedAfterFiveMinutesAndAPinnedOneIsNot() {
        rig.grant(A, "g1").lease().close();
        Request held = rig.grant(B, "g1");

        rig.everySecond(299, rig::progress);
        assertThat(rig.stream().unsubscribed()).isEmpty();
        rig.everySecond(600, rig::progress);

        assertThat(rig.stream().unsubscribed()).containsExactly(A);
        assertThat(held.lease().isValid()).isTrue();
    }

    @Test
    void underRandomUseTheEdgeHoldsExactlyWhatTheCacheDoesAndNeverLosesAPinnedName() {
        for (long seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            Rig small = Rig.connected(ClientLimits.DEFAULT.withMaxEntries(5));
            List<Lease> leases = new ArrayList<>();
            Set<String> atEdge = new HashSet<>();
            for (int step = 0; step < 200; step++) {
                if (random.nextBoolean() && !leases.isEmpty()) {
                    leases.remove(random.nextInt(leases.size())).close();
                    continue;
                }
                ActorIdentity wanted = actor(random.nextInt(12));
                long pinned = leases.stream().map(Lease::actor).distinct().count();
                if (small.grant(wanted, "g1").answer() instanceof Lease lease) {
                    leases.add(lease);
                } else {
                    assertThat(pinned).as("seed %d", seed).isEqualTo(5);
                }
                for (DeltaDiscoveryRequest request : small.stream().policyRequests()) {
                    atEdge.addAll(request.getResourceNamesSubscribeList());
                    request.getResourceNamesUnsubscribeList().forEach(atEdge::remove);
                    assertThat(atEdge).as("seed %d", seed).hasSizeLessThanOrEqualTo(5);
                }
                small.stream().requests.clear();
                assertThat(atEdge).as("seed %d", seed).hasSize((int) small.metric("entries"));
                assertThat(leases)
                        .as("seed %d", seed)
                        .allMatch(lease ->
                                lease.isValid() && atEdge.contains(lease.actor().toString()));
            }
        }
    }
}
