package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.confirmation;
import static io.sluice.pep.client.Wire.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReconnectionTest {
    private final Rig rig = Rig.connected();

    // X1
    @Test
    void aDeletionDuringADisconnectRevokesThatActorAlone() {
        Request kept = rig.grant(A, "g1");
        Request deleted = rig.grant(B, "g7");

        rig.cutStream();
        rig.progress();
        assertThat(rig.stream().subscribed()).containsExactly(A, B);
        assertThat(announced()).containsOnly(entry(A.toString(), "g1"), entry(B.toString(), "g7"));
        rig.push(confirmation(A, "g1"));
        rig.remove(B);
        rig.everySecond(120, rig::progress);

        assertThat(deleted.revocations()).containsExactly(Revocation.REMOVED);
        assertThat(kept.lease().isValid()).isTrue();
        assertThat(rig.metric("reconnects")).isEqualTo(1);
    }

    // X5
    @Test
    void anIdleClientNeverSendsAPolicyRequestThatCouldMeanEverything() {
        rig.cutStream();
        rig.progress();
        rig.push(policy(A, "unasked"));

        assertThat(rig.streams).hasSize(2).allSatisfy(stream -> {
            assertThat(stream.requests.getFirst().getResourceNamesSubscribeList())
                    .containsExactly("progress");
            assertThat(stream.policyRequests()).isEmpty();
        });
        assertThat(rig.grant(A, "g1").generation()).isEqualTo("g1");
        assertThat(rig.grant(B, "g2").generation()).isEqualTo("g2");
    }

    // X7
    @Test
    void theLatestVersionIsAnnouncedAndAnEdgeThatIsBehindCannotRestoreAnOlderOne() {
        rig.grant(A, "allow");
        rig.offset = 20;
        rig.push(policy(A, "deny"));

        rig.cutStream();
        assertThat(rig.stream().presented).isEqualTo(Wire.at(20));
        rig.receive(Wire.progress(new Positions(Wire.LOG, 1, Map.of()), 0, 0));
        assertThat(announced()).containsOnly(entry(A.toString(), "deny"));
        rig.receive(Wire.policies(Wire.at(19), policy(A, "allow")));

        assertThat(rig.stream().open).isFalse();
        assertThat(rig.acquire(A).generation()).isEqualTo("deny");
    }

    // X7
    @Test
    void rejectedAndAbsentResourcesAreSubscribedAgainWithNoVersion() {
        rig.grant(A, "g1");
        rig.push(confirmation(A, "never-sent"));
        rig.grant(B, "g1");
        rig.remove(B);

        rig.cutStream();
        rig.progress();

        assertThat(rig.stream().subscribed()).containsExactly(A, B);
        assertThat(announced()).isEmpty();
    }

    // X8
    @Test
    void aLargeCacheResubscribesInSmallRequestsAndCutsNothing() {
        String longest = "a".repeat(63) + "/" + "b".repeat(63) + "/";
        List<ActorIdentity> actors = IntStream.range(0, 25_000)
                .mapToObj(number -> ActorIdentity.parse(longest + "%0128d".formatted(number)))
                .toList();
        String generation = "f".repeat(64);
        List<Request> held = new ArrayList<>();
        for (ActorIdentity cached : actors) {
            held.add(rig.grant(cached, generation));
        }
        held.subList(0, 10_000).forEach(request -> request.lease().close());

        rig.cutStream();
        rig.progress();

        List<DeltaDiscoveryRequest> requests = rig.stream().policyRequests();
        assertThat(requests).allMatch(request -> request.getSerializedSize() < 4 << 20);
        assertThat(requests.subList(1, requests.size()))
                .allMatch(request -> request.getInitialResourceVersionsCount() == 0);
        assertThat(rig.stream().subscribed()).hasSameSizeAs(actors).doesNotHaveDuplicates();
        assertThat(announced().containsKey(actors.get(10_000).toString()))
                .as("pinned entries are announced first")
                .isTrue();

        actors.forEach(cached -> rig.push(policy(cached, generation)));
        rig.everySecond(70, rig::progress);
        assertThat(held.subList(10_000, 25_000))
                .allMatch(request -> request.lease().isValid());
    }

    @Test
    void everyResponseIsAcknowledged() {
        rig.acquire(A);
        for (DeltaDiscoveryResponse response :
                List.of(Wire.removal(Wire.at(10), A), Wire.progress(Wire.at(10), rig.wall(), rig.wall()))) {
            rig.receive(response);

            assertThat(rig.stream().lastRequest())
                    .isEqualTo(DeltaDiscoveryRequest.newBuilder()
                            .setTypeUrl(response.getTypeUrl())
                            .setResponseNonce(response.getNonce())
                            .build());
        }
    }

    @Test
    void theHighestPositionOfEachPartitionIsPresented() {
        assertThat(rig.stream().presented).isEqualTo(Positions.NONE);
        rig.acquire(A);
        rig.receive(Wire.removal(new Positions(Wire.LOG, 500, Map.of(0, 30L)), A));
        rig.progress();

        rig.cutStream();

        assertThat(rig.stream().presented).isEqualTo(new Positions(Wire.LOG, 500, Map.of(0, 30L, 1, 10L)));
    }

    @Test
    void aNewLogReplacesTheOldOffsetsOnlyOnceItIsServedAndLater() {
        rig.cutStream();
        rig.receive(Wire.progress(new Positions("log-2", 9, Map.of()), 0, 0));
        rig.receive(Wire.progress(new Positions("log-2", 1, Map.of(0, 99L)), rig.wall(), 0));
        assertThat(rig.stream().open).isFalse();
        rig.awaitStream();
        assertThat(rig.stream().presented).isEqualTo(Wire.at(10));

        Positions later = new Positions("log-2", 2, Map.of(0, 3L));
        rig.receive(Wire.progress(later, rig.wall(), 0));
        rig.cutStream();

        assertThat(rig.stream().presented).isEqualTo(later);
    }

    @Test
    void aStreamThatChangesItsPartitionCountOrGarblesItsPositionsIsLeft() {
        rig.progress(rig.wall(), rig.wall(), rig.wall());
        assertThat(rig.stream().open).isFalse();

        rig.awaitStream();
        rig.receive(Wire.progress(Wire.at(10), rig.wall(), rig.wall()).toBuilder()
                .setSystemVersionInfo("7")
                .build());
        assertThat(rig.stream().open).isFalse();
    }

    @Test
    void backoffGrowsToTwoSecondsAndStartsOverAfterAHealthyStream() {
        List<Long> delays = Stream.generate(rig::cutStream).limit(12).toList();

        assertThat(delays.getFirst()).isBetween(25L, 50L);
        assertThat(delays.get(3)).isBetween(200L, 400L);
        assertThat(delays.subList(6, 12)).allMatch(delay -> delay >= 1_000 && delay <= 2_000);
        assertThat(rig.edgesLeft).isEqualTo(12);

        rig.everySecond(3, rig::progress);
        assertThat(rig.cutStream()).isBetween(25L, 50L);
    }

    @Test
    void clientsThatLoseTheSameEdgeComeBackAtDifferentTimes() {
        assertThat(IntStream.range(0, 50)
                        .mapToLong(seed -> new Rig(ClientLimits.DEFAULT, seed).cutStream())
                        .distinct())
                .hasSizeGreaterThan(5);
    }

    // X10
    @Test
    void aSilentEdgeIsLeftAfterFiveSecondsWithLeasesIntact() {
        Request held = rig.grant(A, "g1");

        rig.loop.advance(5_000);
        assertThat(rig.edgesLeft).isZero();
        rig.loop.advance(200);

        assertThat(rig.streams).extracting(stream -> stream.open).containsExactly(false, true);
        assertThat(held.lease().isValid()).isTrue();
    }

    @Test
    void anEdgeThatLagsOnOnePartitionIsLeftAtAQuarterOfTheBoundAndThenLessAndLessOften() {
        long stalledAt = rig.wall();
        Runnable lagging = () -> rig.progress(rig.wall(), stalledAt);

        rig.everySecond(15, lagging);
        assertThat(rig.edgesLeft).isZero();
        rig.everySecond(1, lagging);
        assertThat(rig.edgesLeft).isEqualTo(1);

        rig.everySecond(150, lagging);
        assertThat(rig.edgesLeft).isBetween(10, 12);
    }

    private Map<String, String> announced() {
        return rig.stream().policyRequests().getFirst().getInitialResourceVersionsMap();
    }
}
