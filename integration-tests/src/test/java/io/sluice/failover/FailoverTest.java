package io.sluice.failover;

import static io.sluice.failover.Site.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import com.google.protobuf.ByteString;
import io.sluice.api.name.ActorIdentity;
import io.sluice.harness.Link;
import io.sluice.harness.Outcome;
import io.sluice.pep.client.Revocation;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What gateways do when edges, their links or their feed fail. */
@Timeout(60)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FailoverTest {
    private static final ActorIdentity AGENT = ActorIdentity.parse("team/agent/uid");
    private static final ActorIdentity OTHER = ActorIdentity.parse("team/other/uid");

    // Left alone while the other tests run, so that a long quiet costs no time of its own.
    private static Site idleSite;
    private static Gateway idle;
    private static Gateway.Tunnel idleTunnel;
    private static Instant idleSince;

    @TempDir
    static Path dir;

    private final Site site = new Site(dir);

    @BeforeAll
    static void startIdling() {
        idleSite = new Site(dir);
        idleSite.feed.grant(AGENT, "g1");
        idle = idleSite.gateway(
                config -> config.withMaxStaleness(Duration.ofSeconds(20)),
                idleSite.edge().address());
        idleTunnel = idle.open(AGENT);
        idleSince = Instant.now();
    }

    @AfterAll
    static void stopIdling() throws Exception {
        idleSite.close();
    }

    @AfterEach
    void stop() throws Exception {
        site.close();
    }

    // X7
    @Test
    void neverBackwards() throws Exception {
        site.feed.grant(AGENT, "allow");
        Link kafka = site.linkToKafka();
        Site.Replica behind = site.edgeBehind(kafka);
        Link front = site.own(new Link(site.edge().address()));
        Gateway gateway = site.gateway(front.address());
        Gateway witness = site.gateway(behind.address());
        Gateway.Tunnel allowed = gateway.open(AGENT);
        kafka.blackHole();
        site.feed.grant(AGENT, "deny");
        assertThat(allowed.awaitCut()).isEqualTo(Revocation.REPLACED);
        Gateway.Tunnel denied = gateway.open(AGENT);

        front.switchTo(behind.address());
        until(() -> behind.gauge("streams.held") == 1 && behind.gauge("subscriptions") == 1);

        assertThat(witness.verdict(AGENT))
                .as("the edge is still at the old version")
                .isEqualTo("allow");
        assertThat(gateway.verdict(AGENT)).isEqualTo("deny");
        kafka.heal();
        site.feed.grant(OTHER, "g1");
        until(() -> gateway.verdict(OTHER).equals("g1"));
        assertThat(denied.lease().isValid()).isTrue();
        site.feed.revoke(AGENT);
        assertThat(denied.awaitCut()).isEqualTo(Revocation.REMOVED);
    }

    /** The three stalls run side by side, because each has to be waited out. */
    @Test
    void boundedStaleness() throws Exception {
        Site stalledResolver = site.own(new Site(dir));
        List<Feed> feeds = List.of(site.feed, stalledResolver.feed);
        feeds.forEach(feed -> feed.grant(AGENT, "g1"));
        Link kafka = site.linkToKafka();
        Link stream = site.own(new Link(site.edge().address()));
        List<Gateway> gateways = List.of(
                stalledResolver.impatientGateway(stalledResolver.edge().address()),
                site.impatientGateway(site.edgeBehind(kafka).address()),
                site.impatientGateway(stream.address()));
        List<Gateway.Tunnel> tunnels =
                gateways.stream().map(gateway -> gateway.open(AGENT)).toList();

        stalledResolver.feed.stall();
        kafka.blackHole();
        stream.blackHole();
        // The allowance is for a mark that was being written as its feed stalled.
        Instant bound = Instant.now().plus(Site.BOUND).plusMillis(100);
        until(() -> Instant.now().isAfter(bound));

        assertThat(gateways).allSatisfy(gateway -> {
            assertThat(gateway.verdict(AGENT)).isEqualTo("STALE");
            assertThat(gateway.policies.isReady()).isFalse();
        });
        assertThat(tunnels).extracting(Gateway.Tunnel::awaitCut).containsOnly(Revocation.STALE);

        feeds.forEach(feed -> feed.grant(AGENT, "g2"));
        stalledResolver.feed.resume();
        kafka.heal();
        stream.heal();
        for (Gateway gateway : gateways) {
            until(() -> gateway.verdict(AGENT).equals("g2") && gateway.policies.isReady());
        }
    }

    // X10
    @Test
    void aRevocationSwallowedByASilentStreamArrivesFromAnotherEdgeBeforeTheBound() throws Exception {
        site.feed.grant(AGENT, "g1");
        site.feed.grant(OTHER, "g1");
        List<Site.Replica> edges = List.of(site.edge(), site.edge());
        Link first = site.own(new Link(edges.getFirst().address()));
        Link second = site.own(new Link(edges.get(1).address()));
        Gateway gateway = site.gateway(
                config -> config.withMaxStaleness(Duration.ofSeconds(10)), first.address(), second.address());
        Gateway.Tunnel revoked = gateway.open(AGENT);
        Gateway.Tunnel kept = gateway.open(OTHER);

        (edges.getFirst().gauge("subscriptions") > 0 ? first : second).blackHole();
        site.feed.revoke(AGENT);

        assertThat(revoked.awaitCut()).isEqualTo(Revocation.REMOVED);
        assertThat(kept.lease().isValid()).isTrue();
    }

    // X8
    @Test
    void aFullCacheOfTheLongestNamesAndLargePoliciesReconnectsUnderDefaultLimits() throws Exception {
        // The names alone take 6 MB, and with their versions 14 MB, where a message may take 4 MiB.
        int count = 25_000;
        int large = 100;
        List<ActorIdentity> actors = IntStream.range(0, count)
                .mapToObj(i -> ActorIdentity.parse(
                        "a".repeat(63) + "/" + ("b".repeat(57) + (100_000 + i)) + "/" + "c".repeat(128)))
                .toList();
        ByteString largePolicy = Feed.policy(IntStream.range(0, 2_500)
                .mapToObj(i -> ("d".repeat(60) + ".").repeat(3) + "host" + i + ".test")
                .toList());
        String generation = "f".repeat(64);
        // The large ones come last, where no version is announced for them and they travel whole again.
        actors.subList(0, count - large).forEach(actor -> site.feed.grant(actor, generation));
        actors.subList(count - large, count).forEach(actor -> site.feed.grant(actor, generation, largePolicy));
        site.feed.flush();
        Site.Replica edge = site.edge();
        Link link = site.own(new Link(edge.address()));
        Gateway gateway = site.gateway(config -> config.withMaxEntries(count), link.address());
        List<Gateway.Tunnel> tunnels = new ArrayList<>();
        Lists.partition(actors.subList(0, count - large), 2_000).forEach(some -> tunnels.addAll(gateway.openAll(some)));
        Lists.partition(actors.subList(count - large, count), 10)
                .forEach(some -> tunnels.addAll(gateway.openAll(some)));
        assertThat(gateway.verdict(AGENT)).isEqualTo("CACHE_FULL");

        link.blackHole();
        site.feed.revoke(actors.get(count - 1));
        site.feed.flush();
        link.switchTo(edge.address());
        link.heal();

        assertThat(tunnels.remove(count - 1).awaitCut()).isEqualTo(Revocation.REMOVED);
        until(() -> gateway.metric("lookups") == 2.0 * count && edge.gauge("subscriptions") == count);
        assertThat(gateway.metric("reconnects")).isEqualTo(1);
        assertThat(tunnels.stream().filter(tunnel -> !tunnel.lease().isValid())).isEmpty();
    }

    @Test
    void gatewaysWithSeveralAddressesRideOutADrainAndSpreadAgain() {
        List<Site.Replica> edges = List.of(site.edge(), site.edge());

        restartUnderLoad(edges, edges.getFirst().address(), edges.get(1).address());
    }

    @Test
    void gatewaysWithOneNameForALoadBalancerRideOutADrainAndSpreadAgain() throws Exception {
        List<Site.Replica> edges = List.of(site.edge(), site.edge());
        Link balancer =
                site.own(new Link(edges.getFirst().address(), edges.get(1).address()));

        restartUnderLoad(
                edges, HostAndPort.fromParts("localhost", balancer.address().getPort()));
    }

    @Test
    void aHoldOutlastsTheBoundAppliesRevocationsAndExpires() throws Exception {
        ActorIdentity unseen = ActorIdentity.parse("team/unseen/uid");
        Stream.of(AGENT, OTHER, unseen).forEach(actor -> site.feed.grant(actor, "g1"));
        HostAndPort edge = site.edge().address();
        Gateway early = site.impatientGateway(edge);
        Gateway late = site.impatientGateway(edge);
        Operator operator = new Operator(site, dir);
        String earlyPort = operator.openControlPort(early);
        String latePort = operator.openControlPort(late);
        Gateway.Tunnel kept = early.open(AGENT);
        Gateway.Tunnel revoked = early.open(OTHER);
        Gateway.Tunnel unheld = late.open(AGENT);

        site.feed.stall();
        assertThat(operator.hold("--for=30m", "--gateway=" + earlyPort).succeeded())
                .startsWith(earlyPort + " held until ");
        operator.holdAsStranger("--for=30m", "--gateway=" + latePort).failed(3, latePort, "not on the allow-list");
        operator.holdAsActor(AGENT, "--for=30m", "--gateway=" + latePort).failed(3, latePort, "is an Actor");
        operator.hold("--for=25h", "--gateway=" + latePort).failed(2, "at most 24 hours");
        assertThat(unheld.awaitCut()).isEqualTo(Revocation.STALE);
        until(() -> early.metric("staleness") > Site.BOUND.toSeconds());

        assertThat(kept.lease().isValid()).isTrue();
        assertThat(early.policies.isReady()).isTrue();
        assertThat(early.metric("hold.remaining")).isBetween(1_700.0, 1_800.0);
        assertThat(early.verdict(unseen)).isIn("STALE", "UNREACHABLE");
        site.feed.revoke(OTHER);
        assertThat(revoked.awaitCut()).isEqualTo(Revocation.REMOVED);

        try (Link noGateway = new Link(edge)) {
            Outcome partly =
                    operator.hold("--for=30m", "--gateway", noGateway.address().toString(), latePort);
            partly.failed(3, "not confirmed by " + noGateway.address());
            assertThat(partly.err()).doesNotContain(latePort);
        }
        Gateway.Tunnel revived = late.open(AGENT);
        operator.hold("--release", "--gateway=" + latePort).succeeded();
        assertThat(revived.cut()).isCompletedWithValue(Revocation.STALE);

        operator.hold("--for=300ms", "--gateway=" + earlyPort).succeeded();
        assertThat(kept.awaitCut()).isEqualTo(Revocation.STALE);
        assertThat(early.policies.isReady()).isFalse();
    }

    // X10. Long enough for three keepalive intervals, which is what too_many_pings takes.
    @Test
    @Order(Integer.MAX_VALUE)
    void anIdleHealthyStreamIsNeverEndedAndNeverGoesStale() {
        await().atMost(Duration.ofSeconds(40)).until(() -> Instant.now().isAfter(idleSince.plusSeconds(32)));

        assertThat(idle.metric("reconnects")).isZero();
        assertThat(idleTunnel.lease().isValid()).isTrue();
    }

    /** Restarts the first edge while every gateway keeps looking up Actors that it has not seen. */
    private void restartUnderLoad(List<Site.Replica> edges, HostAndPort... addresses) {
        site.feed.grant(AGENT, "g1");
        List<Gateway> gateways = Stream.generate(
                        () -> site.gateway(config -> config.withRebalanceInterval(Duration.ofSeconds(1)), addresses))
                .limit(4)
                .toList();
        List<Gateway.Tunnel> tunnels =
                gateways.stream().map(gateway -> gateway.open(AGENT)).toList();
        AtomicInteger fresh = new AtomicInteger();
        Runnable lookUp = () -> {
            ActorIdentity actor = ActorIdentity.parse("team/new" + fresh.incrementAndGet() + "/uid");
            site.feed.grant(actor, "g1");
            gateways.forEach(gateway -> assertThat(gateway.verdict(actor)).isEqualTo("g1"));
        };
        Site.Replica leaving = edges.getFirst();
        until(() -> leaving.gauge("subscriptions") > 0);

        CompletableFuture<Void> closed = CompletableFuture.runAsync(leaving.edge()::close);
        until(() -> !leaving.edge().isReady());
        until(() -> {
            lookUp.run();
            return closed.isDone();
        });
        assertThat(closed).isCompleted();
        Site.Replica back = site.edge(leaving.address());
        until(() -> {
            lookUp.run();
            return back.gauge("subscriptions") > 0 && edges.get(1).gauge("subscriptions") > 0;
        });

        assertThat(tunnels).allMatch(tunnel -> tunnel.lease().isValid());
    }
}
