package io.sluice.resolver.rebuild;

import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.resolver.stream.Copies;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;

/**
 * The copies that a replay owes: those of records which the epoch in force has not resolved. Its resolvers get a moment
 * to do so. If they are down, the replay makes the copy, since a misplaced record may be a revocation. Each partition's
 * state belongs to the stream thread that runs it.
 */
final class UnmadeCopies implements Copies {
    // Together well inside the timeout of the transaction that waits.
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final int MAX_PAUSES = 20;

    private final Supplier<List<Long>> resolvedOffsets;
    private final AtomicLongArray resolved;
    // One more than the offset at which the resolvers were last waited for in vain.
    private final AtomicLongArray stalledAt;

    UnmadeCopies(int partitionCount, Supplier<List<Long>> resolvedOffsets) {
        this.resolvedOffsets = resolvedOffsets;
        resolved = new AtomicLongArray(partitionCount);
        stalledAt = new AtomicLongArray(partitionCount);
    }

    @Override
    public boolean isOwed(int partition, long offset) {
        for (int pauses = 0; offset >= resolved.get(partition); pauses++) {
            long latest =
                    resolved.accumulateAndGet(partition, resolvedOffsets.get().get(partition), Math::max);
            if (offset < latest) {
                break;
            }
            if (pauses == MAX_PAUSES || stalledAt.get(partition) == latest + 1) {
                stalledAt.set(partition, latest + 1);
                return true;
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
        return false;
    }
}
