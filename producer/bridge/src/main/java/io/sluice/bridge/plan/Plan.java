package io.sluice.bridge.plan;

import io.sluice.events.Mutation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to do about one change.
 *
 * @param mutation null if the resolver has nothing to learn
 * @param after what the resolver holds once it has merged the mutation
 * @param faults why the name grants less than its rows say, if it does
 */
public record Plan(@Nullable Mutation mutation, Served after, List<String> faults) {}
