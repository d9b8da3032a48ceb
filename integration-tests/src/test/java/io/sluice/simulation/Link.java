package io.sluice.simulation;

import com.google.protobuf.Any;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Nonce;
import io.sluice.api.xds.Positions;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.edge.stream.Client;
import io.sluice.edge.stream.CloseReason;
import io.sluice.edge.stream.DeltaStream;
import io.sluice.edge.stream.LogState;
import io.sluice.edge.stream.Transport;
import io.sluice.pep.client.stream.EdgeTransport;
import io.sluice.proto.v1.Progress;
import java.util.List;
import java.util.Set;

/** One stream between a gateway and an edge. The two ends learn of its end separately, as they do over TCP. */
final class Link implements EdgeTransport.Stream, Transport {
    final Gateway gateway;
    final SimulatedEdge edge;
    final Pipe up;
    final Pipe down;

    /** How many unread responses make the edge wait. */
    final int window;

    /** For each partition, the latest mark that this stream has brought the gateway. */
    final long[] markMillis = new long[MutationLog.PARTITIONS];

    /** For each partition, the position that this stream's latest report of progress vouches for. */
    final long[] positions = new long[MutationLog.PARTITIONS];

    private final Cluster cluster;
    private final Clock.Node edgeNode;
    private final EdgeTransport.Listener listener;
    private DeltaStream stream;
    private boolean clientLeft;
    private boolean broken;
    private boolean awaitingRoom;
    private int unread;
    private String lastEvicted;

    Link(Cluster cluster, Gateway gateway, SimulatedEdge edge, Positions presented, EdgeTransport.Listener listener) {
        this.cluster = cluster;
        this.gateway = gateway;
        this.edge = edge;
        this.listener = listener;
        edgeNode = edge.node();
        up = new Pipe(cluster, edgeNode);
        down = new Pipe(cluster, gateway.node);
        window = cluster.dice.between(1, 6);
        Positions header = cluster.sabotage == Sabotage.STRIP_POSITIONS ? Positions.NONE : presented;
        Client client = new Client(gateway.toString(), Set.of(ResourceTypes.POLICY), header);
        up.send(() -> stream = broken ? null : edge.open(client, this));
    }

    /** The Actor that the gateway unsubscribed from last, or null. */
    ActorIdentity lastEvicted() {
        return lastEvicted == null ? null : ActorIdentity.parse(lastEvicted);
    }

    int unread() {
        return unread;
    }

    /** Loses whatever is in flight, and tells both ends. */
    void reset() {
        broken = true;
        edgeNode.after(cluster.dice.latencyMillis(), this::endAtEdge);
        gateway.node.after(cluster.dice.latencyMillis(), () -> endAtGateway("connection reset"));
    }

    @Override
    public void send(DeltaDiscoveryRequest request) {
        if (clientLeft) {
            return;
        }
        if (request.getTypeUrl().equals(ResourceTypes.POLICY)) {
            request.getResourceNamesSubscribeList()
                    .forEach(name -> cluster.tell(observer -> observer.subscribed(this, name)));
            for (String name : request.getResourceNamesUnsubscribeList()) {
                lastEvicted = name;
                cluster.tally.count(Tally.Event.EVICTION);
            }
        }
        up.send(() -> {
            if (stream != null && !broken) {
                stream.onRequest(request);
            }
        });
    }

    @Override
    public void send(DeltaDiscoveryResponse response) {
        LogState reflected = edge.serving().log();
        unread++;
        down.send(() -> receive(response, reflected));
    }

    @Override
    public void cancel() {
        clientLeft = true;
        up.send(this::endAtEdge);
    }

    @Override
    public boolean isReady() {
        awaitingRoom = unread >= window && cluster.sabotage != Sabotage.IGNORE_BACK_PRESSURE;
        if (awaitingRoom) {
            cluster.tally.count(Tally.Event.BACK_PRESSURE);
        }
        return !awaitingRoom;
    }

    @Override
    public void close(CloseReason reason, String message) {
        stream = null;
        edge.links.remove(this);
        down.send(() -> endAtGateway(message));
    }

    @Override
    public String toString() {
        return gateway + "-" + edge;
    }

    private void receive(DeltaDiscoveryResponse response, LogState reflected) {
        unread--;
        if (awaitingRoom) {
            awaitingRoom = false;
            edgeNode.execute(() -> {
                if (stream != null) {
                    stream.flush();
                }
            });
        }
        if (!clientLeft && !broken) {
            List<Answer> answers = gateway.witness.note(this, response, reflected);
            listener.onResponse(tamper(response));
            gateway.noteProofs();
            answers.forEach(answer -> cluster.tell(observer -> observer.answered(gateway, answer)));
            cluster.tell(observer -> observer.heard(gateway));
        }
    }

    private DeltaDiscoveryResponse tamper(DeltaDiscoveryResponse response) {
        return switch (cluster.sabotage) {
            case DROP_REMOVALS -> response.toBuilder().clearRemovedResources().build();
            case FORGE_NONCES ->
                response.toBuilder()
                        .setNonce(new Nonce(1, Long.MAX_VALUE).toString())
                        .build();
            case STRIP_POSITIONS ->
                response.toBuilder()
                        .setSystemVersionInfo(Positions.NONE.toString())
                        .build();
            case FORGE_PROGRESS -> response.getTypeUrl().equals(ResourceTypes.PROGRESS) ? forge(response) : response;
            default -> response;
        };
    }

    private DeltaDiscoveryResponse forge(DeltaDiscoveryResponse response) {
        Progress.Builder progress = Witness.progressIn(response).toBuilder();
        progress.getPartitionsBuilderList().forEach(partition -> partition.setCompleteUntilMillis(cluster.clock.now()));
        DeltaDiscoveryResponse.Builder forged = response.toBuilder();
        forged.getResourcesBuilder(0).setResource(Any.pack(progress.build()));
        return forged.build();
    }

    private void endAtEdge() {
        if (stream != null) {
            stream.onEnd();
        }
    }

    private void endAtGateway(String cause) {
        if (!clientLeft) {
            clientLeft = true;
            listener.onClosed(cause);
        }
    }
}
