package io.sluice.resolver.directory;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import io.sluice.events.Mutation;
import io.sluice.events.Mutations;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.merge.Merge;
import io.sluice.resolver.merge.Step;
import java.time.Instant;
import java.util.List;

/** One name in the resolver's own merge. It is in this package to describe the name as the read API does. */
public final class MergedName {
    private final ActorName name;
    private StoredActor stored = StoredActor.getDefaultInstance();
    private long offset;

    public MergedName(ActorName name) {
        this.name = name;
    }

    public void merge(Mutation mutation, Instant logTime) {
        Mutations.validate(mutation);
        Mutations.validateSize(mutation);
        Step step = Merge.apply(stored, mutation, new Arrival(offset++, logTime.toEpochMilli()), List.of());
        assertThat(step.rejection()).isNull();
        assertThat(step.changed()).as("the mutation wins").isTrue();
        stored = step.state();
    }

    public void spoil(Instant logTime) {
        stored = Merge.unreadable(stored, "garbage", new Arrival(offset++, logTime.toEpochMilli()), List.of())
                .state();
    }

    public ActorDescription describe() {
        return Descriptions.withRules(name, 0, stored, StoredActor.getDefaultInstance());
    }
}
