package io.sluice.edge;

import static io.sluice.api.xds.ResourceTypes.BINDING;
import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.api.xds.ResourceTypes.PROGRESS;
import static io.sluice.api.xds.ResourceTypes.PROGRESS_NAME;
import static io.sluice.edge.Deployment.until;
import static io.sluice.edge.Xds.entries;
import static io.sluice.edge.Xds.positions;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.sluice.api.name.ActorIdentity;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.Credential;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;

class ServingTest extends OnKafka {
    // X3
    @Test
    void anUnknownActorIsDeniedAtOnceAndPushedWheneverItAppears() throws Exception {
        StubStream stream = sluice.connect(sluice.startReady("edge")).send(subscribe(POLICY, "a/one/u"));
        assertThat(stream.nextEntries()).containsExactly("a/one/u removed");

        topic.write("a/one", running("u", "g1"));
        assertThat(stream.nextEntries()).containsExactly("a/one/u=g1");

        topic.write("a/one", null);
        DeltaDiscoveryResponse suspended = stream.next();
        assertThat(entries(suspended)).containsExactly("a/one/u removed");
        assertThat(positions(suspended).offsets().values()).containsExactly(topic.position);

        topic.write("a/one", running("u", "g2"));
        assertThat(stream.nextEntries()).containsExactly("a/one/u=g2");
    }

    // X1
    @Test
    void aDeletionDuringADisconnectIsReportedByTheNextEdge() throws Exception {
        topic.write("a/kept", running("u", "g1"));
        topic.write("a/gone", running("u", "g1"));
        Edge first = sluice.startReady("first");
        StubStream before = sluice.connect(first).send(subscribe(POLICY, "a/kept/u", "a/gone/u"));
        DeltaDiscoveryResponse held = before.next();
        assertThat(entries(held)).containsExactly("a/kept/u=g1", "a/gone/u=g1");
        first.close();
        assertThat(before.end().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        assertThat(first.terminated()).isCompleted();

        topic.write("a/gone", null);
        ManagedChannel second = sluice.channel(sluice.startReady("second"), Deployment.EGRESS);
        var again = subscribe(POLICY, "a/kept/u", "a/gone/u")
                .putAllInitialResourceVersions(Map.of("a/kept/u", "g1", "a/gone/u", "g1"));

        assertThat(new StubStream(second, null).send(again).nextEntries()).containsExactly("a/gone/u removed");
        assertThat(new StubStream(second, held.getSystemVersionInfo())
                        .send(again)
                        .nextEntries())
                .containsExactly("a/kept/u still g1", "a/gone/u removed");
    }

    // X5 and X11
    @Test
    void aColdEdgeRefusesUntilItHasEverythingAndThenSendsOnlyWhatIsAskedFor() throws Exception {
        topic.writeAll(IntStream.range(0, 100_000)
                .mapToObj(i -> topic.record("a/n" + i, running("u", "g")))
                .toList());
        // Keeps the edge from finishing before it has been asked at least once.
        Producer<byte[], byte[]> unfinished = topic.begin(topic.record("a/last", running("u", "g")));
        Edge edge = sluice.start("edge");
        ManagedChannel channel = sluice.channel(edge, Deployment.EGRESS);
        do {
            Status refusal = new StubStream(channel, null)
                    .send(subscribe(POLICY, "a/n99999/u"))
                    .end();
            assertThat(refusal.getCode()).isEqualTo(Status.Code.UNAVAILABLE);
            assertThat(refusal.getDescription()).isEqualTo("this edge is catching up");
            assertThat(edge.isReady()).isFalse();
        } while (sluice.count("sluice.edge.records") < 100_000);
        unfinished.commitTransaction();
        until(edge::isReady);

        for (var opening : List.of(subscribe(POLICY), subscribe(POLICY, "*").addResourceNamesUnsubscribe("*"))) {
            StubStream stream = new StubStream(channel, null).send(opening);
            assertThat(stream.send(subscribe(POLICY, "a/n99999/u")).nextEntries())
                    .containsExactly("a/n99999/u=g");
            assertThat(stream.send(subscribe(POLICY, "a/last/u")).nextEntries()).containsExactly("a/last/u=g");
        }
        assertThat(sluice.count("sluice.edge.subscribes", "type", "EffectiveEgressPolicy"))
                .isEqualTo(5);
    }

    // X9
    @Test
    void aClientThatStopsReadingHoldsUpNobodyAndSkipsToTheLatest() throws Exception {
        Edge edge = sluice.startReady("edge");
        StubStream stalled = sluice.connect(edge).send(subscribe(POLICY, "a/one/u"));
        StubStream other = sluice.connect(edge).send(subscribe(POLICY, "a/one/u"));
        stalled.next();
        other.next();
        ByteString large = ByteString.copyFrom(new byte[400_000]);

        for (int i = 1; i <= 60; i++) {
            topic.write(
                    "a/one", running("u", "g" + i).toBuilder().setPolicy(large).build());
            assertThat(other.nextEntries()).containsExactly("a/one/u=g" + i);
        }

        int buffered = 0;
        while (!stalled.nextEntries().contains("a/one/u=g60")) {
            buffered++;
        }
        assertThat(buffered).isLessThan(30);
    }

    @Test
    void eachClientReadsOnlyTheTypesThatListIt() throws Exception {
        Edge edge = sluice.startReady("edge");
        StubStream ingress = new StubStream(sluice.channel(edge, Deployment.service(Deployment.INGRESS_ID)), null);
        assertThat(ingress.send(subscribe(BINDING, "a/one")).nextEntries()).containsExactly("a/one removed");
        Status refusal = ingress.send(subscribe(POLICY, "a/one/u")).end();
        assertThat(refusal.getCode()).isEqualTo(Status.Code.PERMISSION_DENIED);
        assertThat(refusal.getDescription()).contains(Deployment.INGRESS_ID, POLICY);
        assertThat(sluice.connect(edge).send(subscribe(BINDING, "a/one")).end().getCode())
                .isEqualTo(Status.Code.PERMISSION_DENIED);

        Credential actor = Deployment.CA.issueActor(
                ActorIdentity.parse("a/one/u"), ActorCertificates.DEFAULT, Duration.ofHours(1));
        for (Credential stranger : List.of(Deployment.service("spiffe://test/unlisted"), actor)) {
            StubStream stream = new StubStream(sluice.channel(edge, stranger), null);
            assertThat(stream.send(subscribe(PROGRESS, PROGRESS_NAME)).end().getCode())
                    .isEqualTo(Status.Code.PERMISSION_DENIED);
        }
    }

    @Test
    void aMalformedHeaderAndAnOversizedRequestGetClearErrors() throws Exception {
        ManagedChannel channel = sluice.channel(sluice.startReady("edge"), Deployment.EGRESS);

        Status malformed = new StubStream(channel, "nonsense").end();
        assertThat(malformed.getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
        assertThat(malformed.getDescription()).startsWith("positions: \"nonsense\"");

        Status oversized = new StubStream(channel, null)
                .send(subscribe(POLICY, "x".repeat(4 << 20)))
                .end();
        assertThat(oversized.getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(oversized.getDescription()).contains("4194304");
    }
}
