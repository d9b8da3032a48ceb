package io.sluice.edge.stream;

import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import org.jspecify.annotations.Nullable;

/** What is now in force under one Actor name, which is nothing if {@code record} is null. */
public record Change(ActorName actor, @Nullable EffectiveRecord record) {}
