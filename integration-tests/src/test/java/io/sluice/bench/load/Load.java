package io.sluice.bench.load;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** A closed loop: each lane starts its next operation when its last one ends. The first error fails the run. */
public final class Load {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration PATIENCE_EACH = Duration.ofMillis(20);

    /** One caller, which has one operation in flight at a time. */
    public interface Lane {
        /** Must not block, since it is called on whichever thread completed the last operation. */
        CompletableFuture<?> operate();
    }

    private final List<Lane> lanes;

    public Load(List<Lane> lanes) {
        this.lanes = List.copyOf(lanes);
    }

    /** Starts operations for that long, waits for the last of them, and returns how many there were. */
    public long runFor(Duration duration) throws InterruptedException, ExecutionException, TimeoutException {
        long end = System.nanoTime() + duration.toNanos();
        return run(() -> System.nanoTime() - end < 0, duration.plus(PATIENCE));
    }

    /** Returns {@code operations}, once they have all ended. */
    public long runTimes(long operations) throws InterruptedException, ExecutionException, TimeoutException {
        AtomicLong left = new AtomicLong(operations);
        return run(() -> left.getAndDecrement() > 0, PATIENCE.plus(PATIENCE_EACH.multipliedBy(operations)));
    }

    private long run(BooleanSupplier more, Duration limit)
            throws InterruptedException, ExecutionException, TimeoutException {
        Run run = new Run(more, lanes.size());
        lanes.forEach(run::next);
        try {
            return run.result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } finally {
            // Stops the other lanes if one hangs.
            run.result.cancel(false);
        }
    }

    /** Shared by the threads that complete operations. */
    private static final class Run {
        final CompletableFuture<Long> result = new CompletableFuture<>();
        private final AtomicLong completed = new AtomicLong();
        private final AtomicLong busyLanes;
        private final BooleanSupplier more;

        Run(BooleanSupplier more, int lanes) {
            this.more = more;
            this.busyLanes = new AtomicLong(lanes);
        }

        void next(Lane lane) {
            if (!result.isDone() && more.getAsBoolean()) {
                var _ = lane.operate()
                        .thenRun(() -> {
                            completed.incrementAndGet();
                            next(lane);
                        })
                        .exceptionally(failure -> {
                            result.completeExceptionally(failure);
                            return null;
                        });
            } else if (busyLanes.decrementAndGet() == 0) {
                result.complete(completed.get());
            }
        }
    }
}
