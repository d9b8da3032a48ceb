package io.sluice.bridged;

import com.google.common.collect.Sets;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.StatusException;
import io.grpc.stub.ClientCalls;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.proto.substrate.Actor;
import io.sluice.proto.substrate.ActorState;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.v1.ActorBinding;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * What an edge serves, or should. Neither reading shares code with the bridge.
 *
 * @param policies the rules of each {@code atespace/name/uid}
 * @param bindings the UID and version of each {@code atespace/name}
 */
record Served(Map<String, List<EgressRule>> policies, Map<String, String> bindings) {
    private Served() {
        this(new HashMap<>(), new HashMap<>());
    }

    static Served accordingTo(Connection database, String atespace)
            throws SQLException, InvalidProtocolBufferException {
        Served due = new Served();
        try (Statement statement = database.createStatement();
                ResultSet row = statement.executeQuery("""
                        SELECT a.atespace || '/' || a.name, a.uid, a.version, a.proto, p.proto FROM substrate.actors a
                        LEFT JOIN substrate.actor_egress_policies p ON p.atespace = a.atespace AND p.actor_name = a.name
                        WHERE a.atespace = '%s'""".formatted(atespace))) {
            while (row.next()) {
                String name = row.getString(1);
                ActorState state = Actor.parseFrom(row.getBytes(4)).getStatus().getState();
                byte[] policy = row.getBytes(5);
                if (state == ActorState.ACTOR_STATE_RUNNING) {
                    due.bindings.put(name, row.getString(2) + " " + row.getLong(3));
                }
                if (policy != null
                        && (state == ActorState.ACTOR_STATE_RUNNING || state == ActorState.ACTOR_STATE_RESUMING)) {
                    due.policies.put(
                            name + "/" + row.getString(2),
                            EgressPolicy.parseFrom(policy).getRulesList());
                }
            }
        }
        return due;
    }

    static Served byEdge(Site site, Collection<ActorIdentity> actors) throws Exception {
        Served served = new Served();
        ManagedChannel edge = site.transport.channel(site.edge).build();
        try {
            List<String> identities = actors.stream().map(String::valueOf).toList();
            fetch(edge, ResourceTypes.POLICY, identities, EffectiveEgressPolicy.class)
                    .forEach((name, policy) -> served.policies.put(name, policy.getRulesList()));
            List<String> names =
                    actors.stream().map(actor -> actor.name().toString()).toList();
            fetch(edge, ResourceTypes.BINDING, names, ActorBinding.class)
                    .forEach((name, binding) ->
                            served.bindings.put(name, binding.getActorUid() + " " + binding.getActorVersion()));
        } finally {
            edge.shutdownNow();
        }
        return served;
    }

    private static <M extends Message> Map<String, M> fetch(
            ManagedChannel edge, String type, List<String> names, Class<M> kind)
            throws InterruptedException, StatusException, InvalidProtocolBufferException {
        Set<String> unanswered = Sets.newHashSet(names);
        var call = ClientCalls.blockingBidiStreamingCall(
                edge,
                AggregatedDiscoveryServiceGrpc.getDeltaAggregatedResourcesMethod(),
                CallOptions.DEFAULT.withDeadlineAfter(20, TimeUnit.SECONDS));
        call.write(DeltaDiscoveryRequest.newBuilder()
                .setTypeUrl(type)
                .addAllResourceNamesSubscribe(unanswered)
                .build());
        Map<String, M> found = new HashMap<>();
        while (!unanswered.isEmpty()) {
            DeltaDiscoveryResponse response = call.read();
            for (Resource resource : response.getResourcesList()) {
                found.put(resource.getName(), resource.getResource().unpack(kind));
                unanswered.remove(resource.getName());
            }
            for (String removed : response.getRemovedResourcesList()) {
                found.remove(removed);
                unanswered.remove(removed);
            }
        }
        return found;
    }
}
