package io.sluice.resolver.stream;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** The counters that all tasks share. Each log record has one outcome, but for heartbeats, fan-out and repeated copies. */
record StreamMetrics(
        Counter applied,
        Counter unchanged,
        Counter rejected,
        Counter unattributed,
        Counter forwarded,
        Counter refreshes,
        Counter effectiveWrites,
        Counter registryRetries,
        Counter ignoredHeartbeats) {

    static StreamMetrics in(MeterRegistry registry) {
        return new StreamMetrics(
                outcome(registry, "applied"),
                outcome(registry, "unchanged"),
                outcome(registry, "rejected"),
                outcome(registry, "unattributed"),
                outcome(registry, "forwarded"),
                Counter.builder("sluice.resolver.refreshes")
                        .description("Times that an Actor was resolved again for a change of shared documents")
                        .register(registry),
                Counter.builder("sluice.resolver.effective.writes")
                        .description("Effective records and tombstones written")
                        .register(registry),
                Counter.builder("sluice.resolver.registry.retries")
                        .description("Times that a record had to wait for the schema registry")
                        .register(registry),
                Counter.builder("sluice.resolver.heartbeat.ignored")
                        .description("Heartbeats from a source that is not declared, or that miscounts partitions")
                        .register(registry));
    }

    private static Counter outcome(MeterRegistry registry, String outcome) {
        return Counter.builder("sluice.resolver.mutations")
                .description("Log records processed, other than heartbeats and fan-out")
                .tag("outcome", outcome)
                .register(registry);
    }
}
