package io.sluice.edge.stream;

import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import org.jspecify.annotations.Nullable;

/**
 * The store at one instant. Later writes must not show through, or a response could hold data from beyond the position
 * that it claims, and its client could then be taken backwards by an edge that had reached only that position.
 */
public interface Snapshot extends AutoCloseable {
    LogState log();

    @Nullable
    EffectiveRecord read(ActorName actor);

    @Override
    void close();
}
