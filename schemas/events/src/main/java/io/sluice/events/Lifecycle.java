package io.sluice.events;

import org.jspecify.annotations.Nullable;

/** An Actor's state and placement at one of its source's versions. Versions start at 1. */
public record Lifecycle(
        long version, ActorState state, @Nullable Worker worker) {}
