package io.sluice.bridge;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What a bridge says about itself, to its meters and to whoever asks whether it is ready. Safe for any thread. */
final class BridgeMetrics {
    enum Phase {
        CONNECTING,
        STANDBY,
        SNAPSHOT,
        STREAMING
    }

    final Counter mutations;
    final Counter faults;
    final Counter snapshots;
    final Counter failures;
    final AtomicLong snapshotDone = new AtomicLong();
    final AtomicLong snapshotTotal = new AtomicLong();
    final AtomicLong retainedBytes = new AtomicLong();
    volatile Phase phase = Phase.CONNECTING;
    // The time of the latest heartbeat that was published, or zero.
    volatile long vouchedMillis;
    // When this instance last knew that another one was active, or else when it started.
    volatile long relievedMillis = System.currentTimeMillis();

    private final MeterRegistry registry;

    BridgeMetrics(MeterRegistry registry) {
        this.registry = registry;
        mutations = counter("mutations", "Mutations published");
        faults = counter("faults", "Rows that could not be served as they are, and so grant nothing");
        snapshots = counter("snapshots", "Snapshots begun");
        failures = counter("failures", "Times that PostgreSQL, Kafka, the registry or the resolver failed");
        gauge("active", "Whether this instance holds the lock", () -> isActive() ? 1 : 0);
        gauge("snapshot.done", "Actors that the latest snapshot has gone through", snapshotDone::get);
        gauge("snapshot.size", "Actors in the latest snapshot", snapshotTotal::get);
        Gauge.builder("sluice.bridge.wal.retained", retainedBytes::get)
                .description("WAL that PostgreSQL keeps for the slot")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("sluice.bridge.lag", this::lagSeconds)
                .description("Age of the latest heartbeat published; zero on a standby")
                .baseUnit("seconds")
                .register(registry);
    }

    boolean isActive() {
        Phase now = phase;
        return now == Phase.SNAPSHOT || now == Phase.STREAMING;
    }

    private double lagSeconds() {
        long since = Math.max(vouchedMillis, relievedMillis);
        return phase == Phase.STANDBY ? 0 : (System.currentTimeMillis() - since) / 1000.0;
    }

    private Counter counter(String name, String description) {
        return Counter.builder("sluice.bridge." + name).description(description).register(registry);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder("sluice.bridge." + name, value).description(description).register(registry);
    }
}
