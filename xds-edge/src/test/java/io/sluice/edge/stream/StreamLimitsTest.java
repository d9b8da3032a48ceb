package io.sluice.edge.stream;

import static io.sluice.api.xds.ResourceTypes.BINDING;
import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sluice.api.xds.Nonce;
import io.sluice.api.xds.Positions;
import io.sluice.edge.stream.FakeEdge.Peer;
import io.sluice.proto.effective.EffectiveRecord;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamLimitsTest {
    private static final Client MODEST = new Client("modest", Set.of(POLICY), Positions.NONE);

    private final FakeEdge edge = new FakeEdge(new StreamLimits(3, 3, 5, 1000));
    private final Peer client = edge.connect(Positions.NONE);

    // X9
    @Test
    void aClientThatStopsReadingDelaysNobodyAndThenGetsOnlyTheLatest() {
        Peer other = edge.connect(Positions.NONE).send(subscribe(POLICY, "a/one/u"));
        client.send(subscribe(POLICY, "a/one/u")).responses();
        client.allow(0);

        for (int i = 1; i <= 100_000; i++) {
            other.responses();
            edge.write("a/one", running("u", "g" + i));
        }

        assertThat(other.entries()).containsExactly("a/one/u=g100000");
        assertThat(client.entries()).isEmpty();
        client.allow(10);
        assertThat(client.entries()).containsExactly("a/one/u=g100000");
    }

    @Test
    void responsesAreCutBySizeAndWaitForRoom() {
        for (String actor : List.of("a/one", "a/two", "a/three")) {
            edge.write(actor, sized(600));
        }
        client.allow(1);

        assertThat(client.send(subscribe(POLICY, "a/one/u", "a/two/u", "a/three/u"))
                        .entries())
                .containsExactly("a/one/u=g", "a/two/u=g");
        client.allow(1);
        assertThat(client.entries()).containsExactly("a/three/u=g");
    }

    @Test
    void aChangeTooOldToBeKeptEncodedIsReadFromTheStore() {
        client.send(subscribe(POLICY, "a/one/u", "a/two/u")).responses();
        client.allow(0);
        edge.write("a/one", sized(5 << 20));
        edge.write("a/two", sized(5 << 20));
        edge.reads = 0;

        client.allow(10);

        assertThat(client.entries()).containsExactly("a/one/u=g", "a/two/u=g");
        assertThat(edge.reads).isEqualTo(1);
    }

    @Test
    void tooManyNamesCloseOnlyThatStream() {
        Peer other = edge.connect(Positions.NONE).send(subscribe(POLICY, "a/a/u"));
        client.send(subscribe(POLICY, "a/a/u", "a/b/u", "a/c/u"));
        client.send(subscribe(POLICY, "a/d/u").addResourceNamesUnsubscribe("a/c/u"));
        assertThat(client.closeReason).isNull();

        client.send(subscribe(BINDING, "a/e"));
        edge.write("a/a", running("u", "g1"));

        assertThat(client.closeReason).isEqualTo(CloseReason.OVER_LIMIT);
        assertThat(client.closeMessage).isEqualTo("a stream may hold at most 3 names");
        assertThat(other.entries()).endsWith("a/a/u=g1");
        assertThat(edge.gauge("sluice.edge.subscriptions")).isEqualTo(1);
    }

    @Test
    void allStreamsTogetherHaveALimitOnNames() {
        client.send(subscribe(BINDING, "a/a", "a/b", "a/c"));

        Peer late = edge.connect(Positions.NONE).send(subscribe(BINDING, "a/a", "a/b", "a/c"));

        assertThat(late.closeMessage).contains("at most 5 names in all");
        assertThat(client.closeReason).isNull();
    }

    @Test
    void aStreamOverTheLimitIsRefusedUntilAnotherEnds() {
        edge.connect(Positions.NONE);
        edge.connect(Positions.NONE);
        assertThat(edge.connect(Positions.NONE).closeReason).isEqualTo(CloseReason.OVER_LIMIT);

        client.stream.onEnd();
        assertThat(edge.connect(Positions.NONE).closeReason).isNull();
    }

    @Test
    void whenNamesRunOutTheIdentityWithTheMostLosesItsLargestStream() {
        Peer second = edge.connect(Positions.NONE).send(subscribe(POLICY, "a/a/u", "a/b/u", "a/c/u"));
        client.send(subscribe(POLICY, "a/d/u", "a/e/u"));

        Peer modest = edge.connect(MODEST).send(subscribe(POLICY, "a/f/u"));

        assertThat(modest.entries()).containsExactly("a/f/u removed");
        assertThat(second.closeReason).isEqualTo(CloseReason.OVER_LIMIT);
        assertThat(client.closeReason).isNull();
    }

    @Test
    void whenStreamsRunOutTheIdentityWithTheMostMakesWayAndCannotTakeThePlaceBack() {
        edge.connect(Positions.NONE);
        edge.connect(Positions.NONE);

        Peer modest = edge.connect(MODEST);

        assertThat(client.closeReason).isEqualTo(CloseReason.OVER_LIMIT);
        assertThat(edge.connect(Positions.NONE).closeReason).isEqualTo(CloseReason.OVER_LIMIT);
        assertThat(modest.closeReason).isNull();
    }

    @Test
    void aLookupOvertakesACacheThatIsBeingResumedAndItsNonceSaysThatItWasSeen() {
        Peer resuming = new FakeEdge(StreamLimits.DEFAULT).connect(Positions.NONE);
        resuming.allow(0);
        resuming.send(subscribe(
                POLICY,
                IntStream.range(0, 2_000).mapToObj(i -> "a/n" + i + "/u").toArray(String[]::new)));
        resuming.send(subscribe(POLICY).addResourceNamesUnsubscribe("a/n0/u"));
        resuming.send(subscribe(POLICY, "a/urgent/u"));

        resuming.allow(1);

        assertThat(resuming.responses()).singleElement().satisfies(response -> {
            assertThat(response.getRemovedResources(0)).isEqualTo("a/urgent/u");
            assertThat(Nonce.parse(response.getNonce()).subscribesSeen()).isEqualTo(2);
        });
    }

    @Test
    void aDrainEndsStreamsGraduallyAndServesEachUntilItsTurn() {
        FakeEdge busy = new FakeEdge(StreamLimits.DEFAULT);
        List<Peer> peers = IntStream.range(0, 300)
                .mapToObj(i -> busy.connect(Positions.NONE).send(subscribe(POLICY, "a/one/u")))
                .toList();
        AtomicBoolean drained = new AtomicBoolean();

        busy.hub.drain(() -> drained.set(true));
        busy.elapse(1_450);
        busy.write("a/one", running("u", "g1"));

        assertThat(busy.gauge("sluice.edge.streams")).isEqualTo(150);
        assertThat(peers.get(299).entries()).endsWith("a/one/u=g1");
        assertThat(busy.connect(Positions.NONE).closeReason).isEqualTo(CloseReason.UNAVAILABLE);
        assertThat(drained).isFalse();
        busy.elapse(1_550);
        assertThat(peers).allMatch(peer -> peer.closeReason == CloseReason.UNAVAILABLE);
        assertThat(drained).isTrue();
    }

    @Test
    void anOverlongNameIsRefusedInAShortMessage() {
        client.send(subscribe(POLICY, "x".repeat(100_000)));

        assertThat(client.closeReason).isEqualTo(CloseReason.MALFORMED);
        assertThat(client.closeMessage).endsWith("is over 512 characters").hasSizeLessThan(200);
    }

    private static EffectiveRecord sized(int bytes) {
        return running("u", "g").toBuilder()
                .setPolicy(ByteString.copyFrom(new byte[bytes]))
                .build();
    }
}
