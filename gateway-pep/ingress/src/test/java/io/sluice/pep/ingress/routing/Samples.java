package io.sluice.pep.ingress.routing;

import com.google.common.net.InetAddresses;
import com.google.protobuf.Any;
import com.google.protobuf.Message;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.api.xds.Nonce;
import io.sluice.api.xds.Positions;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.proto.v1.ActorBinding;
import io.sluice.proto.v1.Progress;
import io.sluice.standin.StandInControl;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Bindings, and the messages in which ate-api and an edge with one partition would send them. */
final class Samples {
    static final ActorName A = actor(0);
    static final ActorName B = actor(1);

    private static final Positions POSITIONS = new Positions("log", 1, Map.of(0, 1L));

    private Samples() {}

    static ActorName actor(int number) {
        return new ActorName("team", "agent-" + number);
    }

    /** Each version is on a worker of its own. */
    static Binding binding(ActorName actor, String uid, int version) {
        return new Binding(
                actor,
                new Uid(uid),
                version,
                InetAddresses.forString("127.0.1." + version % 250),
                "spiffe://test/worker-" + version);
    }

    static Binding binding(ActorName actor, int version) {
        return binding(actor, "uid", version);
    }

    static ResumeActorResponse resumed(Binding binding) {
        return resumed(binding, binding.worker().getHostAddress(), binding.workerSpiffeId());
    }

    static ResumeActorResponse resumed(Binding binding, String address, String spiffeId) {
        ActorIdentity actor = new ActorIdentity(ActorName.parse("any/actor"), binding.uid());
        ResumeActorResponse.Builder response = StandInControl.running(actor, binding.version(), address, spiffeId);
        response.getActorBuilder()
                .getStatusBuilder()
                .getWorkerAssignmentBuilder()
                .addWorkerPodIps("::1");
        return response.build();
    }

    static ActorBinding.Builder sent(Binding binding) {
        return ActorBinding.newBuilder()
                .setActorUid(binding.uid().value())
                .setActorVersion(binding.version())
                .setWorkerAddress(binding.worker().getHostAddress())
                .setWorkerSpiffeId(binding.workerSpiffeId());
    }

    static DeltaDiscoveryResponse update(ActorName actor, ActorBinding.Builder binding) {
        return carrying(ResourceTypes.BINDING, actor.toString(), binding.build());
    }

    static DeltaDiscoveryResponse removal(ActorName actor) {
        return response(ResourceTypes.BINDING)
                .addRemovedResources(actor.toString())
                .build();
    }

    static DeltaDiscoveryResponse progress(long completeUntilMillis) {
        Progress.Builder progress = Progress.newBuilder().setLogId(POSITIONS.logId());
        progress.addPartitionsBuilder().setPosition(1).setCompleteUntilMillis(completeUntilMillis);
        return carrying(ResourceTypes.PROGRESS, ResourceTypes.PROGRESS_NAME, progress.build());
    }

    /** The refusal that {@code answer} has met, or null if it has met none so far. */
    static RoutingException refusal(CompletableFuture<Binding> answer) {
        return (RoutingException) answer.handle((binding, failure) -> failure).getNow(null);
    }

    private static DeltaDiscoveryResponse carrying(String type, String name, Message body) {
        return response(type)
                .addResources(
                        Resource.newBuilder().setName(name).setVersion("v").setResource(Any.pack(body)))
                .build();
    }

    private static DeltaDiscoveryResponse.Builder response(String type) {
        return DeltaDiscoveryResponse.newBuilder()
                .setTypeUrl(type)
                .setSystemVersionInfo(POSITIONS.toString())
                .setNonce(new Nonce(1, Long.MAX_VALUE).toString());
    }
}
