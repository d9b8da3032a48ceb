package io.sluice.bench.pipeline;

import io.sluice.api.name.LogPosition;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.CpuMeter;
import io.sluice.events.Mutation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Publishes from one thread as fast as the edge comes to serve. A mutation counts once it is served, and each must have
 * changed a policy in force.
 *
 * @param window how many mutations may be on their way
 */
record Flood(Stack stack, int window, Supplier<Mutation> mutations) {
    static final List<String> PROCESSES = List.of("producer", "broker", "resolver", "edge");

    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final String READS = "sluice_edge_records_total";
    private static final String WRITES = "sluice_resolver_effective_writes_total";

    /** What the same mutations cost each of {@link #PROCESSES}. */
    record Round(Map<String, Cost> costs) {
        double perSecond() {
            return costs.get("edge").perSecond();
        }

        double cpuMicros(String process) {
            return costs.get(process).cpuMicrosEach();
        }

        @Override
        public String toString() {
            StringBuilder text = new StringBuilder(String.format(Locale.ROOT, "%,.0f a second; CPU µs", perSecond()));
            PROCESSES.forEach(name -> text.append(String.format(Locale.ROOT, ", %s %.1f", name, cpuMicros(name))));
            return text.toString();
        }
    }

    Round round(Duration length) throws Exception {
        List<ProcessHandle> handles = List.of(
                ProcessHandle.current(),
                stack.kafka().handle(),
                stack.resolver().program().handle(),
                stack.edge().program().handle());
        Map<String, Cost> costs = new LinkedHashMap<>();
        Callable<Long> work = () -> publishFor(length);
        for (int i = 0; i < handles.size(); i++) {
            String process = PROCESSES.get(i);
            CpuMeter meter = new CpuMeter(handles.get(i));
            Callable<Long> inner = work;
            work = () -> {
                Cost cost = meter.measure(inner);
                costs.put(process, cost);
                return cost.operations();
            };
        }
        double before = stack.resolver().admin().metric(WRITES);
        long published = work.call();
        double written = stack.resolver().admin().metric(WRITES) - before;
        if (written != published) {
            throw new AssertionError(published + " mutations led to " + written + " effective records");
        }
        return new Round(costs);
    }

    private long publishFor(Duration length) throws InterruptedException {
        // Asking an edge for positions takes many short streams, whose cost would be charged to the mutations.
        double readBefore = stack.edge().admin().metric(READS);
        Map<Integer, LogPosition> last = new HashMap<>();
        long published = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < length.toNanos(); ) {
            long limit = (long) (stack.edge().admin().metric(READS) - readBefore) + window;
            List<CompletableFuture<LogPosition>> sent = new ArrayList<>();
            for (; published < limit; published++) {
                sent.add(stack.sluice().publisher().publish(mutations.get()));
            }
            Thread.sleep(PAUSE.toMillis());
            sent.stream().map(CompletableFuture::join).forEach(position -> last.put(position.partition(), position));
        }
        stack.awaitServed(last.values());
        return published;
    }
}
