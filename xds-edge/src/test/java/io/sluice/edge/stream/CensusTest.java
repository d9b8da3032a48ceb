package io.sluice.edge.stream;

import static io.sluice.api.xds.ResourceTypes.BINDING;
import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.api.xds.ResourceTypes.PROGRESS;
import static io.sluice.api.xds.ResourceTypes.PROGRESS_NAME;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.rpc.Status;
import io.envoyproxy.envoy.config.core.v3.Node;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.name.ActorName;
import io.sluice.api.xds.Positions;
import io.sluice.edge.stream.FakeEdge.Peer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CensusTest {
    private final FakeEdge edge = new FakeEdge(StreamLimits.DEFAULT);
    private final Peer peer = edge.connect((Positions) null);

    @Test
    void aResourceIsUnansweredThenAckedOrNackedAndUnsentWhileThereIsNoRoom() {
        edge.write("a/one", running("u", "g1"));
        peer.send(subscribe(POLICY, "a/one/u"));
        assertThat(states()).containsExactly("a/one/u UNANSWERED sent=g1 acked=null ");
        peer.send(ack(peer.responses().getFirst()));
        assertThat(states()).containsExactly("a/one/u ACKED sent=g1 acked=g1 ");

        peer.allow(0);
        edge.write("a/one", running("u", "g2"));
        assertThat(states()).containsExactly("a/one/u UNSENT sent=g1 acked=g1 ");
        peer.allow(10);
        peer.send(nack(peer.responses().getFirst(), "no"));
        assertThat(states()).containsExactly("a/one/u NACKED sent=g2 acked=g1 no");

        edge.write("a/one", null);
        peer.send(ack(peer.responses().getFirst()));
        assertThat(states()).containsExactly("a/one/u ACKED sent= acked= ");
        assertThat(peer.stream.ledger().receiptCount()).isZero();
    }

    @Test
    void anAnswerToAnOlderOrUnknownResponseSaysNothingOfTheLatest() {
        edge.write("a/one", running("u", "g1"));
        peer.send(subscribe(POLICY, "a/one/u"));
        edge.write("a/one", running("u", "g2"));

        peer.send(ack(peer.responses().getFirst()));
        peer.send(subscribe(POLICY).setResponseNonce("another server's"));

        assertThat(states()).containsExactly("a/one/u UNANSWERED sent=g2 acked=null ");
    }

    @Test
    void aClientThatNeverAnswersCostsOneReceiptForEachName() {
        peer.send(subscribe(PROGRESS, PROGRESS_NAME)).send(subscribe(POLICY, "a/one/u", "a/two/u"));
        for (int generation = 0; generation < 100; generation++) {
            edge.write("a/one", running("u", "g" + generation));
            edge.elapse(1000);
        }

        assertThat(peer.stream.ledger().receiptCount()).isEqualTo(2);
        assertThat(summary().unanswered()).isEqualTo(2);
        assertThat(summary().silentMillis()).isEqualTo(100_000);

        peer.send(subscribe(POLICY).addAllResourceNamesUnsubscribe(List.of("a/one/u", "a/two/u")));
        assertThat(peer.stream.ledger().receiptCount()).isZero();
        peer.responses().forEach(response -> peer.send(ack(response)));
        edge.elapse(500);
        assertThat(summary().silentMillis()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"30, 30", "300, 600"})
    void aClientThatAnswersSteadilyButLateShowsHowLate(int secondsBehind, int mostSecondsShown) {
        peer.send(subscribe(POLICY, "a/one/u"));
        peer.send(ack(peer.responses().getFirst()));
        Deque<DeltaDiscoveryResponse> unread = new ArrayDeque<>();
        for (int second = 0; second < 4 * secondsBehind; second++) {
            edge.write("a/one", running("u", "g" + second));
            unread.addAll(peer.responses());
            edge.elapse(1000);
            if (unread.size() > secondsBehind) {
                peer.send(ack(unread.removeFirst()));
                assertThat(summary().silentMillis()).isBetween(secondsBehind * 1000L, mostSecondsShown * 1000L);
            }
        }
        assertThat(unread).hasSize(secondsBehind);

        peer.send(ack(unread.getLast()));
        assertThat(summary().silentMillis()).isZero();
    }

    @Test
    void aClientsTextIsKeptOnlyInPartAndASummaryListsOnlyAFewNacks() {
        String smiles = "x" + "\uD83D\uDE00".repeat(5000);
        peer.send(subscribe(POLICY).setNode(Node.newBuilder().setId(smiles)));
        for (int i = 0; i < 20; i++) {
            peer.send(subscribe(POLICY, "a/n" + i + "/u"));
            peer.send(nack(peer.responses().getFirst(), smiles));
        }

        assertThat(summary().node()).isEqualTo(smiles.substring(0, 127) + "...");
        assertThat(summary().nacked()).isEqualTo(20);
        assertThat(summary().resources())
                .hasSize(8)
                .allMatch(resource -> resource.message().equals(smiles.substring(0, 255) + "..."));
        assertThat(take(Census.full(edge.hub, node -> true)).getFirst().resources())
                .filteredOn(resource -> !resource.message().isEmpty())
                .hasSize(8);
    }

    @Test
    void anActorsSubscriptionsAreFoundUnderEveryUidWhetherOrNotItRuns() {
        peer.send(subscribe(POLICY, "a/one/u1", "a/one/u2", "a/one/u3", "a/one/u4", "a/two/u"));
        peer.send(subscribe(BINDING, "a/one"));
        peer.send(subscribe(POLICY).addAllResourceNamesUnsubscribe(List.of("a/one/u2", "a/one/u4")));
        Census census = Census.of(ActorName.parse("a/one"), edge.hub, node -> true);

        assertThat(take(census).getFirst().resources())
                .extracting(StreamReport.Resource::name)
                .containsExactlyInAnyOrder("a/one/u1", "a/one/u3", "a/one");

        peer.stream.onEnd();
        assertThat(take(Census.of(ActorName.parse("a/one"), edge.hub, node -> true)))
                .isEmpty();
    }

    @Test
    void manyStreamsTakeManyStepsAndThoseThatCloseMeanwhileAreLeftOut() {
        List<Peer> others = IntStream.range(0, 1000)
                .mapToObj(i -> edge.connect((Positions) null))
                .toList();
        Census census = Census.summary(edge.hub, node -> true);

        assertThat(census.step()).isTrue();
        others.get(999).stream.onEnd();

        assertThat(take(census)).hasSize(1000);
    }

    @Test
    void aFullListingIsRefusedPastItsLimit() {
        peer.send(subscribe(
                POLICY,
                IntStream.range(0, Census.MAX_RESOURCES)
                        .mapToObj(i -> "a/n" + i + "/u")
                        .toArray(String[]::new)));
        assertThat(states()).hasSize(Census.MAX_RESOURCES);

        peer.send(subscribe(POLICY, "a/last/u"));

        assertThatThrownBy(this::states).isInstanceOf(Census.TooLargeException.class);
        assertThat(summary().names()).isEqualTo(Census.MAX_RESOURCES + 1);
    }

    private StreamReport summary() {
        return take(Census.summary(edge.hub, node -> true)).getFirst();
    }

    private List<String> states() {
        return take(Census.full(edge.hub, node -> true)).getFirst().resources().stream()
                .map(each -> "%s %s sent=%s acked=%s %s"
                        .formatted(each.name(), each.state(), each.sentVersion(), each.ackedVersion(), each.message()))
                .toList();
    }

    private static List<StreamReport> take(Census census) {
        boolean more = true;
        while (more) {
            more = census.step();
        }
        return census.reports();
    }

    private static DeltaDiscoveryRequest.Builder ack(DeltaDiscoveryResponse response) {
        return subscribe(response.getTypeUrl()).setResponseNonce(response.getNonce());
    }

    private static DeltaDiscoveryRequest.Builder nack(DeltaDiscoveryResponse response, String message) {
        return ack(response).setErrorDetail(Status.newBuilder().setMessage(message));
    }
}
