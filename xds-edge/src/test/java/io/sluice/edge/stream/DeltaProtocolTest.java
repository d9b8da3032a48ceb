package io.sluice.edge.stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.sluice.api.xds.ResourceTypes.BINDING;
import static io.sluice.api.xds.ResourceTypes.POLICY;
import static io.sluice.api.xds.ResourceTypes.PROGRESS;
import static io.sluice.edge.Xds.entries;
import static io.sluice.edge.Xds.running;
import static io.sluice.edge.Xds.subscribe;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.rpc.Status;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.xds.Positions;
import io.sluice.edge.stream.FakeEdge.Peer;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.v1.ActorBinding;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeltaProtocolTest {
    private final FakeEdge edge = new FakeEdge(StreamLimits.DEFAULT);
    private final Peer client = edge.connect(Positions.NONE);

    @Test
    void aSubscriberGetsTheResourceAndEachChangeUnderItsOwnNonce() {
        ByteString body = ByteString.copyFromUtf8("rules");
        edge.write("a/one", running("u", "g1").toBuilder().setPolicy(body).build());
        client.send(subscribe(POLICY, "a/one/u"));
        edge.write("a/one", running("u", "g2"));
        edge.write("a/other", running("u", "g3"));

        List<DeltaDiscoveryResponse> responses = client.responses();
        assertThat(responses).flatMap(each -> entries(each)).containsExactly("a/one/u=g1", "a/one/u=g2");
        assertThat(responses)
                .map(DeltaDiscoveryResponse::getNonce)
                .doesNotHaveDuplicates()
                .doesNotContain("");
        assertThat(responses.getFirst().getTypeUrl()).isEqualTo(POLICY);
        assertThat(responses.getFirst().getResources(0).getResource().getTypeUrl())
                .isEqualTo(POLICY);
        assertThat(responses.getFirst().getResources(0).getResource().getValue())
                .isEqualTo(body);
    }

    @Test
    void aNamesakeNeverInheritsASubscription() {
        edge.write("a/one", running("old", "g1"));
        client.send(subscribe(POLICY, "a/one/old", "a/one/new"));
        assertThat(client.entries()).containsExactly("a/one/old=g1", "a/one/new removed");

        edge.write("a/one", running("new", "g2"));
        assertThat(entries(getOnlyElement(client.responses()))).containsExactly("a/one/new=g2", "a/one/old removed");
    }

    @Test
    void eachTypeHearsOnlyOfItsOwnChanges() {
        EffectiveRecord unbound = running("u", "g1");
        edge.write("a/one", unbound);
        client.send(subscribe(POLICY, "a/one/u")).send(subscribe(BINDING, "a/one"));
        assertThat(client.entries()).containsExactly("a/one/u=g1", "a/one removed");

        edge.write("a/one", onWorker(unbound, "w1"));
        edge.write("a/one", onWorker(unbound, "w2"));
        edge.write("a/one", onWorker(unbound, "w1"));
        List<DeltaDiscoveryResponse> moves = client.responses();
        assertThat(moves).map(DeltaDiscoveryResponse::getTypeUrl).containsExactly(BINDING, BINDING, BINDING);
        assertThat(entries(moves.getFirst())).isEqualTo(entries(moves.get(2))).isNotEqualTo(entries(moves.get(1)));

        edge.write("a/one", onWorker(running("u", ""), "w1"));
        assertThat(client.entries()).containsExactly("a/one/u removed");
    }

    @Test
    void aRepeatedSubscriptionIsAnsweredAgainButOnlyOncePerResponse() {
        edge.write("a/one", running("u", "g1"));
        client.send(subscribe(POLICY, "a/one/u", "a/one/u")).send(subscribe(POLICY, "a/one/u"));

        assertThat(client.entries()).containsExactly("a/one/u=g1", "a/one/u=g1");
    }

    @Test
    void neitherAnAckNorANackIsAnswered() {
        edge.write("a/one", running("u", "g1"));
        String nonce = getOnlyElement(client.send(subscribe(POLICY, "a/one/u")).responses())
                .getNonce();

        client.send(subscribe(POLICY).setResponseNonce(nonce));
        client.send(subscribe(POLICY)
                .setResponseNonce(nonce)
                .setErrorDetail(Status.newBuilder().setMessage("no")));
        assertThat(client.entries()).isEmpty();
        assertThat(edge.registry
                        .get("sluice.edge.nacks")
                        .tag("type", "EffectiveEgressPolicy")
                        .counter()
                        .count())
                .isEqualTo(1);

        edge.write("a/one", running("u", "g2"));
        assertThat(client.entries()).containsExactly("a/one/u=g2");
    }

    @Test
    void subscriptionsChangeEvenUnderAStaleNonce() {
        client.send(subscribe(POLICY, "a/one/u")).responses();
        client.send(subscribe(POLICY, "a/two/u")
                .setResponseNonce("stale")
                .addAllResourceNamesUnsubscribe(List.of("a/one/u", "never/held/u")));
        edge.write("a/one", running("u", "g1"));

        assertThat(client.entries()).containsExactly("a/two/u removed");
    }

    @Test
    void namesThatCannotExistAreAnsweredAsRemoved() {
        edge.write("a/one", running("u", "g1"));
        client.send(subscribe(POLICY, "*", "a/one", "", "A/ONE/u")).send(subscribe(PROGRESS, "other"));

        assertThat(client.entries())
                .containsExactly("* removed", "a/one removed", " removed", "A/ONE/u removed", "other removed");
    }

    @Test
    void anUnknownTypeIsIgnoredAndAnEmptyOneIsRefused() {
        client.send(subscribe("type.googleapis.com/envoy.config.cluster.v3.Cluster", "x"));
        assertThat(client.entries()).isEmpty();
        assertThat(client.closeReason).isNull();

        client.send(subscribe(""));
        assertThat(client.closeReason).isEqualTo(CloseReason.MALFORMED);
    }

    @Test
    void broughtVersionsAreConfirmedForASluiceClientAndSkippedForAPlainOne() {
        edge.write("a/same", running("u", "g1"));
        edge.write("a/changed", running("u", "g2"));
        var reconnect = subscribe(POLICY, "a/same/u", "a/changed/u", "a/gone/u")
                .putAllInitialResourceVersions(Map.of("a/same/u", "g1", "a/changed/u", "g1", "a/gone/u", "g1"));

        assertThat(client.send(reconnect).entries())
                .containsExactly("a/same/u still g1", "a/changed/u=g2", "a/gone/u removed");
        assertThat(edge.connect((Positions) null).send(reconnect).entries())
                .containsExactly("a/changed/u=g2", "a/gone/u removed");
    }

    @Test
    void broughtVersionsCountOnlyInATypesFirstRequest() {
        edge.write("a/one", running("u", "g1"));
        client.send(subscribe(POLICY)).send(subscribe(POLICY, "a/one/u").putInitialResourceVersions("a/one/u", "g1"));

        assertThat(client.entries()).containsExactly("a/one/u=g1");
    }

    @Test
    void aChangeIsEncodedOnceAndReadNeverHoweverManySubscribe() {
        List<Peer> clients = IntStream.range(0, 50)
                .mapToObj(i -> edge.connect(Positions.NONE).send(subscribe(POLICY, "a/one/u")))
                .toList();
        clients.forEach(Peer::responses);
        edge.reads = 0;

        edge.write("a/one", running("u", "g1"));

        List<Resource> sent = clients.stream()
                .map(each -> getOnlyElement(each.responses()).getResources(0))
                .toList();
        assertThat(sent).allSatisfy(each -> assertThat(each).isSameAs(sent.getFirst()));
        assertThat(edge.reads).isZero();
    }

    @Test
    void aSuspendedHubClosesItsStreamsAndSnapshotAndRefusesOthers() {
        edge.write("a/one", running("u", "g1"));
        client.send(subscribe(POLICY, "a/one/u"));

        edge.hub.suspend("rebuilding");

        assertThat(client.closeReason).isEqualTo(CloseReason.UNAVAILABLE);
        assertThat(edge.connect(Positions.NONE).closeMessage).isEqualTo("rebuilding");
        assertThat(edge.openSnapshots).isZero();
        assertThat(edge.gauge("sluice.edge.subscriptions")).isZero();
    }

    private static EffectiveRecord onWorker(EffectiveRecord record, String worker) {
        return record.toBuilder()
                .setBinding(ActorBinding.newBuilder().setWorkerAddress(worker))
                .build();
    }
}
