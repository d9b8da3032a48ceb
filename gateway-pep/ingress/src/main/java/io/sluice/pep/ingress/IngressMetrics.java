package io.sluice.pep.ingress;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** The gateway's meters, beside those of its routing. All exist from the start. Safe for any thread. */
final class IngressMetrics {
    /** Why the gateway refused a caller before routing anything. */
    enum Refusal {
        /** The handshake failed, or the certificate is off the list or has expired. */
        CERTIFICATE,
        LIMIT,
        MALFORMED,
        NO_TARGET
    }

    private final Counter requests;
    private final Counter dials;
    private final Map<Refusal, Counter> refusals = new EnumMap<>(Refusal.class);

    IngressMetrics(MeterRegistry registry) {
        requests = Counter.builder("sluice.ingress.requests")
                .description("Requests that named an Actor")
                .register(registry);
        dials = Counter.builder("sluice.ingress.worker.dials")
                .description("Attempts to connect to a worker")
                .register(registry);
        for (Refusal refusal : Refusal.values()) {
            refusals.put(
                    refusal,
                    Counter.builder("sluice.ingress.refusals")
                            .description("Connections and requests that were refused before routing")
                            .tag("cause", Ascii.toLowerCase(refusal.name()))
                            .register(registry));
        }
    }

    void routed() {
        requests.increment();
    }

    void dialled() {
        dials.increment();
    }

    void refused(Refusal refusal) {
        Objects.requireNonNull(refusals.get(refusal)).increment();
    }
}
