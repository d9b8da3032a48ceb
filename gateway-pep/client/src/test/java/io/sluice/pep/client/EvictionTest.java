package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.actor;
import static io.sluice.pep.client.Wire.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Nonce;
import io.sluice.proto.substrate.EgressRule;
import java.util.ArrayList;
import java.util.Collections;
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
    void aPushFromBeforeAnEvictionIsNoAnswerToTheNextLookup() {
        rig.grant(A, "g1").lease().close();
        rig.grant(B, "g1");
        rig.grant(actor(1), "g1").lease().close();
        Request again = rig.acquire(A);

        // The edge has seen three subscribes and dropped A. The fourth is stuck on its way there.
        rig.receive(after(3, policy(A, "g2")));
        rig.progress();
        assertThat(again.answer()).isNull();

        rig.receive(after(4, policy(A, "g3")));
        assertThat(again.generation()).isEqualTo("g3");
    }

    @Test
    void idleEntriesMakeWayForBytesAndWhatStillDoesNotFitIsRefused() {
        Rig small = Rig.connected(ClientLimits.DEFAULT.withMaxBytes(1 << 20));
        Request growing = small.grant(actor(0), "g1");
        List<Request> requests = new ArrayList<>();
        for (int i = 1; i <= 3; i++) {
            requests.add(small.acquire(actor(i)));
            small.push(large(actor(i), "g1"));
        }
        assertThat(requests.get(2).answer()).isEqualTo(Refusal.CACHE_FULL);

        small.push(large(actor(0), "g2"));
        assertThat(growing.revocations()).containsExactly(Revocation.REPLACED);

        requests.getFirst().lease().close();
        Request retried = small.acquire(actor(3));
        small.push(large(actor(3), "g1"));
        assertThat(retried.generation()).isEqualTo("g1");
        assertThat(requests.get(1).lease().isValid()).isTrue();
        assertThat(small.stream().unsubscribed()).containsExactly(actor(3), actor(0), actor(1));
        assertThat(small.metric("policies"))
                .isEqualTo(2.0 * large(A, "g1").getResource().getValue().size());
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

    private static DeltaDiscoveryResponse after(int subscribes, Resource resource) {
        return Wire.policies(Wire.at(10), resource).toBuilder()
                .setNonce(new Nonce(1, subscribes).toString())
                .build();
    }

    /** Two of these fit in a mebibyte, and three do not. */
    private static Resource large(ActorIdentity actor, String generation) {
        return policy(actor, generation, Collections.nCopies(18_000, Wire.RULE).toArray(EgressRule[]::new));
    }
}
