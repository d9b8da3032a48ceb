package io.sluice.edge;

import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.edge.Deployment.until;
import static io.sluice.edge.Xds.entries;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.rocksdb.RocksDB;

class RebuildTest extends OnKafka {
    private static final String REBUILDS = "sluice.edge.rebuilds";

    private String actor;
    private Edge edge;

    @BeforeEach
    void serveOneActor() {
        actor = topic.actorIn(0);
        topic.write(actor, running("u", "g1"));
        topic.write(topic.mark(0, 1000));
        edge = sluice.startReady("edge");
    }

    @Test
    void aRestartReadsOnlyWhatIsNew() throws Exception {
        edge.close();
        topic.write(topic.actorIn(1), running("u", "g2"));

        StubStream stream = sluice.connect(sluice.startReady("edge"));

        DeltaDiscoveryResponse response = stream.send(subscribe(POLICY, actor + "/u", topic.actorIn(1) + "/u"))
                .next();
        assertThat(entries(response)).containsExactly(actor + "/u=g1", topic.actorIn(1) + "/u=g2");
        assertThat(response.getSystemVersionInfo()).isEqualTo("log;1000;0=2,1=3");
        assertThat(sluice.count("sluice.edge.records")).isEqualTo(3);
        assertThat(sluice.count(REBUILDS)).isZero();
    }

    @Test
    void whatWasReadAMinuteAgoIsOnDiskAndWouldSurviveACrash() {
        sluice.clockAhead = Duration.ofSeconds(61);

        until(() -> {
            try (RocksDB onDisk = RocksDB.openReadOnly(store().toString())) {
                return onDisk.get(actor.getBytes(UTF_8)) != null && onDisk.get("~checkpoint".getBytes(UTF_8)) != null;
            }
        });
    }

    // K1
    @Test
    void anEdgeThatWasStoppedForLongerThanTombstonesLastForgetsTheDeleted() throws Exception {
        edge.close();
        topic.write(actor, null);
        topic.compactAway(0, actor);
        sluice.clockAhead = Duration.ofDays(1);

        assertThat(lookUp(sluice.startReady("edge"))).containsExactly(actor + "/u removed");
        assertThat(sluice.count(REBUILDS, "cause", "tombstones_expired")).isEqualTo(1);
    }

    // K1
    @Test
    void aRunningEdgeThatWasOutOfTouchForThatLongRebuildsToo() throws Exception {
        StubStream stream = sluice.connect(edge).send(subscribe(POLICY, actor + "/u"));
        stream.next();

        sluice.clockAhead = Duration.ofDays(1);

        assertThat(stream.end().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        until(edge::isReady);
        assertThat(sluice.count(REBUILDS, "cause", "tombstones_expired")).isEqualTo(1);
        assertThat(lookUp(edge)).containsExactly(actor + "/u=g1");
    }

    // K2
    @Test
    void aTopicRecreatedWhileTheEdgeWasStoppedIsReadFromItsStart() throws Exception {
        edge.close();
        recreateWithoutTheActor();

        assertThat(lookUp(sluice.startReady("edge"))).containsExactly(actor + "/u removed");
        assertThat(sluice.count(REBUILDS, "cause", "topic_changed")).isEqualTo(1);
    }

    // K2
    @Test
    void aTopicRecreatedUnderARunningEdgeIsReadFromItsStart() throws Exception {
        recreateWithoutTheActor();

        until(() -> sluice.count(REBUILDS) > 0 && edge.isReady());
        assertThat(lookUp(edge)).containsExactly(actor + "/u removed");
    }

    @Test
    void aCorruptStoreIsRebuilt() throws Exception {
        edge.close();
        Files.writeString(store().resolve("CURRENT"), "garbage");

        assertRebuiltAsCorrupt(sluice.startReady("edge"));
    }

    @Test
    void aStoreInAnotherFormatIsRebuilt() throws Exception {
        edge.close();
        overwrite("~checkpoint", new byte[] {0, 0, 0, 99});

        assertRebuiltAsCorrupt(sluice.startReady("edge"));
    }

    @Test
    void corruptionFoundWhileServingClosesTheStreamAndRebuilds() throws Exception {
        edge.close();
        overwrite(actor, new byte[] {-1});
        Edge restarted = sluice.startReady("edge");

        Status status =
                sluice.connect(restarted).send(subscribe(POLICY, actor + "/u")).end();

        assertThat(status.getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        until(() -> sluice.count(REBUILDS) > 0 && restarted.isReady());
        assertRebuiltAsCorrupt(restarted);
    }

    @Test
    void aStoreThatAnotherEdgeIsUsingIsLeftAlone() throws Exception {
        Edge intruder = sluice.start("edge");

        assertThatThrownBy(() -> intruder.terminated().get(20, SECONDS))
                .hasMessageContainingAll(store().toString(), "LOCK");
        assertThat(lookUp(edge)).containsExactly(actor + "/u=g1");
        assertThat(store().resolve("CURRENT")).exists();
    }

    private void recreateWithoutTheActor() {
        topic.recreate();
        topic.writeAll(IntStream.range(0, 10).mapToObj(i -> topic.mark(0, 2000)).toList());
    }

    private void assertRebuiltAsCorrupt(Edge rebuilt) throws InterruptedException {
        assertThat(lookUp(rebuilt)).containsExactly(actor + "/u=g1");
        assertThat(sluice.count(REBUILDS, "cause", "corrupt_store")).isEqualTo(1);
    }

    private void overwrite(String key, byte[] value) throws Exception {
        try (RocksDB db = RocksDB.open(store().toString())) {
            db.put(key.getBytes(UTF_8), value);
        }
    }

    private Path store() {
        return dir.resolve("edge/effective");
    }

    private List<String> lookUp(Edge at) throws InterruptedException {
        return sluice.connect(at).send(subscribe(POLICY, actor + "/u")).nextEntries();
    }
}
