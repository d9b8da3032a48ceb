package io.sluice.bridge.postgres;

import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One committed database transaction.
 *
 * @param end the WAL position after its commit
 * @param committedMicros when it committed, since the Unix epoch and by the database's clock
 * @param signals what it wrote with {@link Control#signal}
 * @param gap why {@code changes} does not say all that it did, if it does not
 * @param bytes roughly the memory that it takes
 */
public record Transaction(
        long end,
        long committedMicros,
        Map<ActorName, Change> changes,
        List<String> signals,
        @Nullable String gap,
        int bytes) {
    /** A transaction that would take more is not held, and has a gap. */
    static final int MAX_BYTES = 32 << 20;
}
