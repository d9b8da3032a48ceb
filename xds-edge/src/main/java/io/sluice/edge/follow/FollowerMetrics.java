package io.sluice.edge.follow;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import java.util.function.Supplier;

/** The meters of following the topic. */
final class FollowerMetrics {
    private final MeterRegistry registry;
    private final Counter records;
    private final Counter unreadableRecords;

    FollowerMetrics(MeterRegistry registry, Supplier<Health> health, InstantSource clock) {
        this.registry = registry;
        records = Counter.builder("sluice.edge.records")
                .description("Records read from the effective topic")
                .register(registry);
        unreadableRecords = Counter.builder("sluice.edge.unreadable.records")
                .description("Records that could not be read")
                .register(registry);
        Gauge.builder("sluice.edge.unreadable.keys", () -> health.get().unreadableKeys())
                .description("Keys whose latest record could not be read")
                .register(registry);
        Gauge.builder("sluice.edge.lag", () -> secondsSince(health.get().currentAtMillis(), clock))
                .description("Time since every partition was last known to be read to its end")
                .baseUnit("seconds")
                .register(registry);
        Gauge.builder("sluice.edge.staleness", () -> secondsSince(health.get().oldestMarkMillis(), clock))
                .description("Age of the oldest partition's mark")
                .baseUnit("seconds")
                .register(registry);
    }

    void read(int count) {
        records.increment(count);
    }

    void unreadableRecord() {
        unreadableRecords.increment();
    }

    void rebuild(RebuildException.Cause cause) {
        Counter.builder("sluice.edge.rebuilds")
                .description("Times that the store was erased and made again")
                .tag("cause", Ascii.toLowerCase(cause.name()))
                .register(registry)
                .increment();
    }

    private static double secondsSince(long thenMillis, InstantSource clock) {
        return thenMillis <= 0 ? Double.POSITIVE_INFINITY : (clock.millis() - thenMillis) / 1000.0;
    }
}
