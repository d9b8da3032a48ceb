package io.sluice.chaos;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.sluice.events.Mutation;
import io.sluice.events.SharedMutation;
import java.util.List;

/** Records for the two mutation logs, which a producer sends together. */
record Batch(List<Mutation> own, List<SharedMutation> shared) {
    static Batch of(Mutation mutation) {
        return new Batch(List.of(mutation), List.of());
    }

    static Batch of(SharedMutation mutation) {
        return new Batch(List.of(), List.of(mutation));
    }

    Batch plus(Batch other) {
        return new Batch(
                ImmutableList.copyOf(Iterables.concat(own, other.own)),
                ImmutableList.copyOf(Iterables.concat(shared, other.shared)));
    }
}
