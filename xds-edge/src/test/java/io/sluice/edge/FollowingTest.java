package io.sluice.edge;

import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.api.xds.ResourceTypes.PROGRESS;
import static io.sluice.api.xds.ResourceTypes.PROGRESS_NAME;
import static io.sluice.edge.Deployment.until;
import static io.sluice.edge.Xds.entries;
import static io.sluice.edge.Xds.progress;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.Status;
import io.sluice.proto.v1.Progress;
import io.sluice.topics.KafkaUnavailableException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class FollowingTest extends OnKafka {
    // K4
    @Test
    void anEdgeBecomesReadyOnPartitionsThatAreEmptyOrEndInMarkersOrHaveGaps() throws Exception {
        topic.write(topic.actorIn(3), running("u", "g1"));
        topic.write(topic.actorIn(3), null);
        topic.compactAway(3, topic.actorIn(3));
        topic.begin(topic.record(topic.actorIn(1), running("u", "committed"))).commitTransaction();
        topic.begin(topic.record(topic.actorIn(2), running("u", "aborted"))).abortTransaction();

        StubStream stream = sluice.connect(sluice.startReady("edge"))
                .send(subscribe(POLICY, topic.actorIn(1) + "/u", topic.actorIn(2) + "/u"));

        assertThat(stream.nextEntries())
                .containsExactly(topic.actorIn(1) + "/u=committed", topic.actorIn(2) + "/u removed");
    }

    // K3
    @Test
    void aRevocationBehindAnOpenTransactionIsNeverPassedOver() throws Exception {
        String actor = topic.actorIn(0);
        topic.write(actor, running("u", "g1"));
        topic.write(topic.mark(0, 1000));
        StubStream stream = sluice.connect(sluice.startReady("running")).send(subscribe(POLICY, actor + "/u"));
        stream.next();
        Producer<byte[], byte[]> hanging = topic.begin(topic.record(actor, running("u", "aborted")));
        topic.write(actor, null);
        topic.write(topic.mark(0, 2000));

        Edge starting = sluice.start("starting");
        until(() -> sluice.count("sluice.edge.records") == 4);
        assertThat(sluice.connect(starting).end().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        assertThat(starting.isReady()).isFalse();
        Progress stuck =
                progress(stream.send(subscribe(PROGRESS, PROGRESS_NAME)).next());
        assertThat(stuck.getPartitions(0).getCompleteUntilMillis()).isEqualTo(1000);

        hanging.abortTransaction();
        DeltaDiscoveryResponse next = stream.next();
        while (next.getTypeUrl().equals(PROGRESS)) {
            assertThat(progress(next)).isEqualTo(stuck);
            next = stream.next();
        }
        assertThat(entries(next)).containsExactly(actor + "/u removed");
        until(starting::isReady);
    }

    // K6
    @Test
    void anUnreadableRecordRevokesItsActorAndFailsReadinessUntilItIsReplaced() throws Exception {
        String actor = topic.actorIn(0);
        topic.write(actor, running("u", "g1"));
        Edge edge = sluice.startReady("edge");
        StubStream stream = sluice.connect(edge).send(subscribe(POLICY, actor + "/u", "a/other/u"));
        stream.next();

        List<Supplier<ProducerRecord<byte[], byte[]>>> badRecords = List.of(
                () -> topic.record(0, actor, new byte[] {-1}),
                () -> topic.record(0, actor, new byte[0]),
                () -> new ProducerRecord<>(
                        topic.name,
                        0,
                        actor.getBytes(UTF_8),
                        running("u", "no-position").toByteArray()));
        for (var bad : badRecords) {
            topic.write(bad.get());
            assertThat(stream.nextEntries()).containsExactly(actor + "/u removed");
            until(() -> !edge.isReady());
            topic.write(actor, running("u", "g1"));
            assertThat(stream.nextEntries()).containsExactly(actor + "/u=g1");
            until(edge::isReady);
        }

        topic.write(topic.record(0, "not a name", new byte[1]));
        until(() -> sluice.count("sluice.edge.unreadable.records") == 4 && !edge.isReady());
        topic.write("a/other", running("u", "g3"));
        assertThat(stream.nextEntries()).containsExactly("a/other/u=g3");
    }

    // K6
    @Test
    void anUnreadableKeyIsRememberedAcrossARestartAndClearedByATombstone() throws Exception {
        topic.write(topic.record(0, "not a name", new byte[1]));
        Edge first = sluice.start("edge");
        until(() -> sluice.count("sluice.edge.records") == 1);
        first.close();
        sluice.registry.clear();

        Edge second = sluice.start("edge");
        until(() ->
                Double.isFinite(sluice.registry.get("sluice.edge.lag").gauge().value()));
        assertThat(sluice.registry.get("sluice.edge.unreadable.keys").gauge().value())
                .isEqualTo(1);
        assertThat(second.isReady()).isFalse();

        topic.write(new ProducerRecord<>(topic.name, 0, "not a name".getBytes(UTF_8), null));
        until(second::isReady);
    }

    // K5
    @Test
    void anAddedPartitionStopsTheEdgeWithBothCounts() {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            topic.write(topic.mark(partition, 1000));
        }
        Edge edge = sluice.startReady("edge");

        topic.addPartition();

        assertThatThrownBy(() -> edge.terminated().get(20, SECONDS))
                .hasRootCauseMessage(
                        "topic " + topic.name + " has 5 partitions, but the resolver placed Actors over 4");
        assertThat(edge.isReady()).isFalse();
    }

    @Test
    void anActorInTheWrongPartitionStopsTheEdgeAndItsStreams() throws Exception {
        Edge edge = sluice.startReady("edge");
        StubStream stream = sluice.connect(edge).send(subscribe(POLICY, "a/one/u"));
        stream.next();

        topic.write(topic.record(1, topic.actorIn(0), null));

        assertThat(stream.end().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        assertThatThrownBy(() -> edge.terminated().get(20, SECONDS)).hasMessageContaining("in partition 1");
    }

    // K5
    @Test
    void aTopicThatCompactsTooSoonIsRefusedAtTheStart() {
        topic.set("min.compaction.lag.ms", "1000");

        assertThatThrownBy(() -> sluice.start("edge"))
                .isInstanceOf(KafkaUnavailableException.class)
                .hasMessageContaining("min.compaction.lag.ms=1000");
    }
}
