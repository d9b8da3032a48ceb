package io.sluice.bridge.plan;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.Timestamp;
import io.sluice.api.InvalidInputException;
import io.sluice.api.Limits;
import io.sluice.api.rule.Rules;
import io.sluice.events.ActorState;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutations;
import io.sluice.events.Worker;
import io.sluice.proto.substrate.Actor;
import io.sluice.proto.substrate.ActorStatus;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.ResourceMetadata;
import io.sluice.proto.substrate.WorkerAssignment;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the {@code proto} columns. A value that cannot be used reads as one that grants nothing, with the reason. */
public final class Protos {
    // Leaves room for default ports, and for Avro, which may take a few bytes more for each rule and header.
    private static final int MAX_POLICY_BYTES = Limits.MAX_DOCUMENT_BYTES - 48 * 1024;
    // Far enough from the last valid time that any number of namesakes can still come later.
    private static final long MAX_CREATED_SECONDS =
            Instant.parse("9000-01-01T00:00:00Z").getEpochSecond();

    record ActorContent(
            Instant createdAt,
            ActorState state,
            @Nullable Worker worker,
            @Nullable String fault) {}

    record PolicyContent(
            Instant createdAt,
            List<EgressRule> rules,
            @Nullable String fault) {}

    private Protos() {}

    public static boolean isRunning(ByteString actor) {
        try {
            return state(parse(Actor.parser(), actor).getStatus()).isRunning();
        } catch (InvalidInputException e) {
            return false;
        }
    }

    static ActorContent actor(ByteString proto) {
        try {
            Actor actor = parse(Actor.parser(), proto);
            WorkerAssignment assignment = actor.getStatus().getWorkerAssignment();
            Worker worker = assignment.getWorkerPodIpsCount() == 0
                    ? null
                    : new Worker(assignment.getWorkerPodIps(0), assignment.getWorkerSpiffeId());
            ActorState state = state(actor.getStatus());
            Mutations.validateLifecycle(new Lifecycle(1, state, worker));
            return new ActorContent(createdAt(actor.getMetadata()), state, worker, null);
        } catch (InvalidInputException e) {
            return new ActorContent(Instant.EPOCH, ActorState.SUSPENDED, null, e.getMessage());
        }
    }

    /** One bad rule voids them all, because leaving it out would hand its hosts to a broader rule. */
    static PolicyContent policy(ByteString proto) {
        try {
            if (proto.size() > MAX_POLICY_BYTES) {
                throw new InvalidInputException("proto", "takes more than " + MAX_POLICY_BYTES + " bytes");
            }
            EgressPolicy policy = parse(EgressPolicy.parser(), proto);
            if (!policy.getUnknownFields().isEmpty()) {
                throw new InvalidInputException("proto", "has a field that this version of Sluice does not know");
            }
            Rules.validate(policy.getRulesList());
            return new PolicyContent(createdAt(policy.getMetadata()), Rules.withDefaults(policy.getRulesList()), null);
        } catch (InvalidInputException e) {
            return new PolicyContent(Instant.EPOCH, List.of(), e.getMessage());
        }
    }

    private static <M> M parse(Parser<M> parser, ByteString proto) {
        try {
            return parser.parseFrom(proto);
        } catch (InvalidProtocolBufferException e) {
            throw new InvalidInputException("proto", "is not a message of Substrate v1.0");
        }
    }

    private static ActorState state(ActorStatus status) {
        return switch (status.getState()) {
            case ACTOR_STATE_RESUMING -> ActorState.RESUMING;
            case ACTOR_STATE_RUNNING -> ActorState.RUNNING;
            case ACTOR_STATE_SUSPENDING -> ActorState.SUSPENDING;
            case ACTOR_STATE_SUSPENDED -> ActorState.SUSPENDED;
            case ACTOR_STATE_CRASHED -> ActorState.CRASHED;
            case ACTOR_STATE_DELETING -> ActorState.DELETING;
            case ACTOR_STATE_REVERTING -> ActorState.REVERTING;
            case ACTOR_STATE_UNSPECIFIED, UNRECOGNIZED ->
                throw new InvalidInputException(
                        "status.state", status.getStateValue() + " is not a state that this version of Sluice knows");
        };
    }

    /** The time only orders namesakes, which the planner sees to anyway, so an absurd one is no fault. */
    private static Instant createdAt(ResourceMetadata metadata) {
        Timestamp time = metadata.getCreateTime();
        boolean usable = time.getSeconds() >= 0 && time.getSeconds() < MAX_CREATED_SECONDS && time.getNanos() >= 0;
        return usable ? Instant.ofEpochSecond(time.getSeconds(), time.getNanos() / 1000 * 1000L) : Instant.EPOCH;
    }
}
