package io.sluice.pep.egress;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.pep.client.Revocation;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** The gateway's meters. All exist from the start, so that an alert sees the first increment. Safe for any thread. */
final class EgressMetrics {
    /** What was being decided. */
    enum Stage {
        CONNECT,
        /** Which protocol the tunnel carries. Only failures are counted. */
        FIRST_BYTES,
        TLS,
        HTTP
    }

    static final String ALLOWED = "allowed";
    static final String IDLE = "idle";

    private final AtomicInteger openTunnels = new AtomicInteger();
    private final Map<Stage, Counter> allowed;
    private final Map<Stage, Map<Denial, Counter>> denied;
    private final Map<Revocation, Counter> revoked;
    private final Counter idle;

    EgressMetrics(MeterRegistry registry) {
        Gauge.builder("sluice.egress.tunnels", openTunnels, AtomicInteger::get)
                .description("Tunnels that are open")
                .strongReference(true)
                .register(registry);
        allowed = each(Stage.class, stage -> decisions(registry, stage, ALLOWED));
        denied = each(Stage.class, stage -> each(Denial.class, denial -> decisions(registry, stage, tag(denial))));
        revoked = each(Revocation.class, cause -> cuts(registry, tag(cause)));
        idle = cuts(registry, IDLE);
    }

    void allowed(Stage stage) {
        get(allowed, stage).increment();
    }

    void denied(Stage stage, Denial denial) {
        get(get(denied, stage), denial).increment();
    }

    void tunnelOpened() {
        openTunnels.incrementAndGet();
    }

    void tunnelClosed() {
        openTunnels.decrementAndGet();
    }

    void cut(Revocation cause) {
        get(revoked, cause).increment();
    }

    void cutForIdling() {
        idle.increment();
    }

    private static Counter decisions(MeterRegistry registry, Stage stage, String outcome) {
        return Counter.builder("sluice.egress.decisions")
                .description("CONNECTs, ClientHellos and HTTP requests, by what became of them")
                .tags("stage", tag(stage), "outcome", outcome)
                .register(registry);
    }

    private static Counter cuts(MeterRegistry registry, String cause) {
        return Counter.builder("sluice.egress.cuts")
                .description("Tunnels that the gateway reset")
                .tag("cause", cause)
                .register(registry);
    }

    static String tag(Enum<?> value) {
        return Ascii.toLowerCase(value.name());
    }

    private static <K extends Enum<K>, V> Map<K, V> each(Class<K> keys, Function<K, V> value) {
        return Maps.immutableEnumMap(Maps.toMap(EnumSet.allOf(keys), value::apply));
    }

    private static <K, V> V get(Map<K, V> complete, K key) {
        return Objects.requireNonNull(complete.get(key));
    }
}
