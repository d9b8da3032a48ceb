package io.sluice.bridge.plan;

import com.google.protobuf.Timestamp;
import io.sluice.proto.substrate.Actor;
import io.sluice.proto.substrate.ActorState;
import io.sluice.proto.substrate.ActorStatus;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.proto.substrate.ResourceMetadata;
import io.sluice.proto.substrate.WorkerAssignment;
import java.util.List;

/** Rows and rules for tests. */
public final class Rows {
    private Rows() {}

    public static List<EgressRule> allow(String host) {
        return List.of(EgressRule.newBuilder()
                .setHttp(HttpRule.newBuilder()
                        .addHostnames(host)
                        .setPorts(Ports.newBuilder().addNumbers(80)))
                .build());
    }

    static Row actor(String uid, long version, long createdSeconds, int state, String workerIp) {
        ActorStatus.Builder status = ActorStatus.newBuilder()
                .setStateValue(state)
                .setWorkerAssignment(WorkerAssignment.newBuilder().addWorkerPodIps(workerIp));
        Actor.Builder actor = Actor.newBuilder().setMetadata(createdAt(createdSeconds));
        return new Row(uid, version, actor.setStatus(status).build().toByteString());
    }

    static Row running(String uid, long version) {
        return actor(uid, version, 1, ActorState.ACTOR_STATE_RUNNING_VALUE, "192.0.2.1");
    }

    static Row policy(String uid, long version, long createdSeconds, List<EgressRule> rules) {
        EgressPolicy.Builder policy = EgressPolicy.newBuilder().setMetadata(createdAt(createdSeconds));
        return new Row(uid, version, policy.addAllRules(rules).build().toByteString());
    }

    private static ResourceMetadata.Builder createdAt(long seconds) {
        return ResourceMetadata.newBuilder()
                .setCreateTime(Timestamp.newBuilder().setSeconds(seconds).setNanos(999));
    }
}
