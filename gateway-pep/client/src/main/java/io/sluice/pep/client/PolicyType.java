package io.sluice.pep.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.pep.client.cache.ResourceType;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.util.List;

/** Policies are named by an Actor's identity, and compiled once per generation. */
final class PolicyType implements ResourceType<ActorIdentity, CompiledPolicy> {
    @Override
    public String typeUrl() {
        return ResourceTypes.POLICY;
    }

    @Override
    public String name(ActorIdentity actor) {
        return actor.toString();
    }

    @Override
    public ActorName actor(ActorIdentity actor) {
        return actor.name();
    }

    @Override
    public CompiledPolicy decode(Any body) throws InvalidProtocolBufferException {
        List<EgressRule> rules = body.unpack(EffectiveEgressPolicy.class).getRulesList();
        CompiledPolicy policy = CompiledPolicy.compile(rules);
        // Compiling empties a policy that has a rule in doubt. The edge's operator should hear of that.
        if (policy.isEmpty() && !rules.isEmpty()) {
            throw new InvalidInputException("", "has a rule that this version of Sluice does not understand");
        }
        return policy;
    }
}
