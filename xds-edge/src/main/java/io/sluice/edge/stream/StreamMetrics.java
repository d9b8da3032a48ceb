package io.sluice.edge.stream;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** The streams' meters. The hub's thread writes them, and any thread may read them. */
final class StreamMetrics {
    private final MeterRegistry registry;
    private final Map<String, Counter> subscribes;
    private final Map<String, Counter> nacks;
    private final AtomicInteger streams;
    private final AtomicInteger heldBack;
    private final AtomicInteger names;

    StreamMetrics(MeterRegistry registry, Set<String> typeUrls) {
        this.registry = registry;
        subscribes = byType(registry, "sluice.edge.subscribes", "Names subscribed to", typeUrls);
        nacks = byType(registry, "sluice.edge.nacks", "Responses that a client refused", typeUrls);
        streams = gauge(registry, "sluice.edge.streams", "Open streams");
        heldBack = gauge(registry, "sluice.edge.streams.held", "Streams whose client is ahead of this edge");
        names = gauge(registry, "sluice.edge.subscriptions", "Names held, summed over all streams");
    }

    void subscribed(String typeUrl, int count) {
        if (count > 0) {
            requireNonNull(subscribes.get(typeUrl)).increment(count);
        }
    }

    void nacked(String typeUrl) {
        requireNonNull(nacks.get(typeUrl)).increment();
    }

    void closed(CloseReason reason) {
        Counter.builder("sluice.edge.streams.closed")
                .description("Streams ended or refused")
                .tag("reason", Ascii.toLowerCase(reason.name()))
                .register(registry)
                .increment();
    }

    void streams(int open, int held) {
        streams.lazySet(open);
        heldBack.lazySet(held);
    }

    void names(int count) {
        names.lazySet(count);
    }

    private static Map<String, Counter> byType(MeterRegistry registry, String name, String help, Set<String> urls) {
        return Maps.toMap(
                urls,
                url -> Counter.builder(name)
                        .description(help)
                        .tag("type", url.substring(url.lastIndexOf('.') + 1))
                        .register(registry));
    }

    private static AtomicInteger gauge(MeterRegistry registry, String name, String help) {
        AtomicInteger value = new AtomicInteger();
        Gauge.builder(name, value::get).description(help).register(registry);
        return value;
    }
}
