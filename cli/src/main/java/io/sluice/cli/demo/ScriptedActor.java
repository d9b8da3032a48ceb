package io.sluice.cli.demo;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.proto.substrate.EgressRule;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plays a control plane for one new Actor: it counts the versions, and makes each next mutation. Not thread-safe. */
public final class ScriptedActor {
    private final ActorIdentity identity;
    private final Uid documentUid = Uid.random();
    private final Instant createdAt = Instant.now();
    private long version;

    public ScriptedActor(ActorName name) {
        this.identity = new ActorIdentity(name, Uid.random());
    }

    public ActorIdentity identity() {
        return identity;
    }

    public Mutation enter(ActorState state) {
        return next(state, null);
    }

    public Mutation allow(List<EgressRule> rules) {
        return next(null, rules);
    }

    /** Runs and gets a policy in one step. */
    public Mutation runWith(List<EgressRule> rules) {
        return next(ActorState.RUNNING, rules);
    }

    /** Takes account of one mutation that somebody else has made. */
    void skipVersion() {
        version++;
    }

    private Mutation next(@Nullable ActorState state, @Nullable List<EgressRule> rules) {
        version++;
        return new Mutation(
                identity,
                createdAt,
                state == null ? null : new Lifecycle(version, state, null),
                rules == null
                        ? List.of()
                        : List.of(DocumentChange.put(
                                DocumentChange.DEFAULT_NAME, documentUid, createdAt, version, rules)),
                new Provenance("script", "", Instant.now()));
    }
}
