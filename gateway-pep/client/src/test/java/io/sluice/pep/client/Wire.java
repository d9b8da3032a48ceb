package io.sluice.pep.client;

import com.google.protobuf.Any;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Nonce;
import io.sluice.api.xds.Positions;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import io.sluice.proto.v1.Progress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** What an edge with two partitions would send. */
final class Wire {
    static final String LOG = "log-1";
    static final EgressRule RULE = EgressRule.newBuilder()
            .setHttp(HttpRule.newBuilder().addHostnames("api.example.test"))
            .build();

    /** In partition 0. */
    static final ActorIdentity A = actorIn(0);

    /** In partition 1. */
    static final ActorIdentity B = actorIn(1);

    private static final AtomicLong RESPONSES = new AtomicLong();

    private Wire() {}

    static ActorIdentity actor(int number) {
        return ActorIdentity.parse("team/agent-" + number + "/uid");
    }

    static Positions at(long offset) {
        return new Positions(LOG, 1, Map.of(0, offset, 1, offset));
    }

    static Resource policy(ActorIdentity actor, String generation) {
        return policy(actor, generation, RULE);
    }

    static Resource policy(ActorIdentity actor, String generation, EgressRule... rules) {
        return confirmation(actor, generation).toBuilder()
                .setResource(Any.pack(EffectiveEgressPolicy.newBuilder()
                        .addAllRules(List.of(rules))
                        .build()))
                .build();
    }

    static Resource confirmation(ActorIdentity actor, String generation) {
        return Resource.newBuilder()
                .setName(actor.toString())
                .setVersion(generation)
                .build();
    }

    static DeltaDiscoveryResponse policies(Positions positions, Resource... resources) {
        return response(ResourceTypes.POLICY, positions)
                .addAllResources(List.of(resources))
                .build();
    }

    static DeltaDiscoveryResponse removal(Positions positions, ActorIdentity actor) {
        return response(ResourceTypes.POLICY, positions)
                .addRemovedResources(actor.toString())
                .build();
    }

    static DeltaDiscoveryResponse progress(Positions positions, long... completeUntilMillis) {
        Progress.Builder progress = Progress.newBuilder().setLogId(positions.logId());
        for (int i = 0; i < completeUntilMillis.length; i++) {
            progress.addPartitionsBuilder()
                    .setPosition(positions.offset(i))
                    .setCompleteUntilMillis(completeUntilMillis[i]);
        }
        return response(ResourceTypes.PROGRESS, positions)
                .addResources(Resource.newBuilder()
                        .setName(ResourceTypes.PROGRESS_NAME)
                        .setVersion("1")
                        .setResource(Any.pack(progress.build())))
                .build();
    }

    private static DeltaDiscoveryResponse.Builder response(String type, Positions positions) {
        return DeltaDiscoveryResponse.newBuilder()
                .setTypeUrl(type)
                .setNonce(new Nonce(RESPONSES.incrementAndGet(), Long.MAX_VALUE).toString())
                .setSystemVersionInfo(positions.toString());
    }

    private static ActorIdentity actorIn(int partition) {
        return IntStream.iterate(1_000_000, number -> number + 1)
                .mapToObj(Wire::actor)
                .filter(actor -> actor.name().partition(2) == partition)
                .findFirst()
                .orElseThrow();
    }
}
