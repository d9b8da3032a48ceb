package io.sluice.cli.role;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/** Logs how far a role has read for as long as it is not ready, so that a long catch-up does not look like a hang. */
final class CatchUpLog implements AutoCloseable {
    private static final long INTERVAL_SECONDS = 10;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("sluice-catch-up", true));
    private final BooleanSupplier ready;
    private final MeterRegistry meters;
    private final String counter;
    // Confined to the timer's thread.
    private long readBefore;

    /** {@code counter} names the meters that count the records which the role reads. */
    CatchUpLog(BooleanSupplier ready, MeterRegistry meters, String counter) {
        this.ready = ready;
        this.meters = meters;
        this.counter = counter;
        var _ = timer.scheduleAtFixedRate(
                () -> nextLine().ifPresent(LoggerFactory.getLogger(CatchUpLog.class)::info),
                INTERVAL_SECONDS,
                INTERVAL_SECONDS,
                TimeUnit.SECONDS);
    }

    /** What there is to say of the interval that has just ended. */
    Optional<String> nextLine() {
        long read = (long) meters.find(counter).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
        long perSecond = (read - readBefore) / INTERVAL_SECONDS;
        readBefore = read;
        return ready.getAsBoolean()
                ? Optional.empty()
                : Optional.of(String.format(
                        Locale.ROOT, "Not caught up yet: %,d records read, lately %,d a second", read, perSecond));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
