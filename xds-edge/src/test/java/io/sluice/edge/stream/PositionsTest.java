package io.sluice.edge.stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.api.xds.ResourceTypes.PROGRESS;
import static io.sluice.api.xds.ResourceTypes.PROGRESS_NAME;
import static io.sluice.edge.Xds.positions;
import static io.sluice.edge.Xds.progress;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.xds.Positions;
import io.sluice.edge.stream.FakeEdge.Peer;
import io.sluice.proto.v1.PartitionProgress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PositionsTest {
    private static final String LOG = FakeEdge.LOG;
    private static final String FIRST = FakeEdge.actorIn(0);
    private static final String SECOND = FakeEdge.actorIn(1);

    // One name per response.
    private final FakeEdge edge = new FakeEdge(new StreamLimits(10, 10, 10, 1));

    @Test
    void aResponseCarriesThePositionOfThePartitionThatItTouches() {
        edge.mark(1, LOG, 41, 2000);
        Peer client = edge.connect(Positions.NONE).send(subscribe(POLICY, SECOND + "/u"));
        edge.write(SECOND, running("u", "g1"));
        edge.write(SECOND, null);

        assertThat(client.responses())
                .map(DeltaDiscoveryResponse::getSystemVersionInfo)
                .containsExactly("log;2000;1=41", "log;2000;1=42", "log;2000;1=43");
    }

    // X7
    @Test
    void aPartitionIsHeldBackUntilTheEdgeReachesWhatTheClientHasSeen() {
        edge.write(FIRST, running("u", "allow"));
        edge.write(SECOND, running("u", "g1"));
        Peer client = edge.connect(new Positions(LOG, 1000, Map.of(0, 3L, 1, 1L)))
                .send(subscribe(POLICY, FIRST + "/u", SECOND + "/u"));
        assertThat(client.entries()).containsExactly(SECOND + "/u=g1");
        assertThat(edge.gauge("sluice.edge.streams.held")).isEqualTo(1);

        edge.write(FIRST, running("u", "still-allow"));
        DeltaDiscoveryResponse report =
                getOnlyElement(client.send(subscribe(PROGRESS, PROGRESS_NAME)).responses());
        assertThat(progress(report).getPartitionsList()).containsExactly(at(0, 0), at(1, 1000));
        assertThat(positions(report).offsets()).containsOnlyKeys(1);

        edge.write(FIRST, running("u", "deny"));
        assertThat(client.entries()).containsExactly(FIRST + "/u=deny");
        assertThat(edge.gauge("sluice.edge.streams.held")).isZero();
    }

    @Test
    void aNameDroppedWhileHeldBackIsNeverAnswered() {
        Peer client = edge.connect(new Positions(LOG, 1000, Map.of(0, 1L)))
                .send(subscribe(POLICY, FIRST + "/u"))
                .send(subscribe(POLICY).addResourceNamesUnsubscribe(FIRST + "/u"));

        edge.write(FIRST, running("u", "g1"));

        assertThat(client.entries()).isEmpty();
    }

    // K2
    @Test
    void aClientOfAnotherLogHearsNothingOfThisOneUntilItsMarksAreLater() {
        Peer client = edge.connect(new Positions("other", 5000, Map.of(0, 900L)))
                .send(subscribe(POLICY, FIRST + "/u"))
                .send(subscribe(PROGRESS, PROGRESS_NAME));
        DeltaDiscoveryResponse report = getOnlyElement(client.responses());
        assertThat(report.getSystemVersionInfo()).isEqualTo("other;5000;");
        assertThat(progress(report).getLogId()).isEqualTo("other");

        edge.mark(0, LOG, 7, 5000);
        assertThat(client.responses()).isEmpty();

        edge.mark(0, LOG, 8, 5001);
        assertThat(getOnlyElement(client.responses()).getSystemVersionInfo()).isEqualTo("log;5001;0=8");
    }

    @Test
    void aRewoundPartitionClosesTheStreamsThatSawMore() {
        edge.mark(0, LOG, 10, 2000);
        Peer client = edge.connect(Positions.NONE).send(subscribe(POLICY, FIRST + "/u"));

        edge.mark(0, LOG, 4, 1000);

        assertThat(client.closeReason).isEqualTo(CloseReason.UNAVAILABLE);
    }

    @Test
    void aPartitionStillOnTheOldLogIsServedToNobody() {
        Peer before = edge.connect(Positions.NONE);
        edge.mark(0, "new", 1, 2000);
        assertThat(before.closeReason).isEqualTo(CloseReason.UNAVAILABLE);

        Peer after = edge.connect(Positions.NONE).send(subscribe(POLICY, FIRST + "/u", SECOND + "/u"));
        assertThat(after.entries()).containsExactly(FIRST + "/u removed");

        edge.mark(1, "new", 1, 2000);
        assertThat(after.entries()).containsExactly(SECOND + "/u removed");
    }

    @Test
    void progressComesAtOnceAndThenOnceASecondUntilUnsubscribed() {
        Peer client = edge.connect(Positions.NONE).send(subscribe(PROGRESS, PROGRESS_NAME));
        assertThat(progress(getOnlyElement(client.responses())).getLogId()).isEqualTo(LOG);

        edge.mark(0, LOG, 5, 2000);
        client.send(subscribe(PROGRESS, PROGRESS_NAME));
        edge.elapse(999);
        assertThat(client.responses()).isEmpty();

        edge.elapse(1);
        assertThat(progress(getOnlyElement(client.responses())).getPartitionsList())
                .containsExactly(at(5, 2000), at(0, 1000));

        client.send(subscribe(PROGRESS).addResourceNamesUnsubscribe(PROGRESS_NAME));
        edge.elapse(5000);
        assertThat(client.responses()).isEmpty();
    }

    @Test
    void progressWaitsForTheChangesThatItCoversAndForNoLaterOnes() {
        Peer client = edge.connect(Positions.NONE)
                .send(subscribe(POLICY, FIRST + "/u", SECOND + "/u"))
                .send(subscribe(PROGRESS, PROGRESS_NAME));
        client.responses();
        client.allow(0);
        edge.write(FIRST, running("u", "g1"));
        edge.elapse(1000);
        edge.write(SECOND, running("u", "g2"));

        client.allow(10);

        List<DeltaDiscoveryResponse> responses = client.responses();
        assertThat(responses).map(DeltaDiscoveryResponse::getTypeUrl).containsExactly(POLICY, PROGRESS, POLICY);
        assertThat(progress(responses.get(1)).getPartitionsList()).containsExactly(at(1, 1000), at(0, 1000));
    }

    private static PartitionProgress at(long position, long millis) {
        return PartitionProgress.newBuilder()
                .setPosition(position)
                .setCompleteUntilMillis(millis)
                .build();
    }
}
