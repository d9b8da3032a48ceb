package io.sluice.bench.edge;

import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The edge's rows, which share one topic of a million Actors. */
public final class EdgeBenchmark implements Benchmark {
    static final int ACTORS = 1_000_000;

    private static final List<Serving> SERVING =
            List.of(new XdsCosts(), new Lookups(), new Resumption(), new ManyStreams());

    /** Rows that take their turn on one running edge. */
    interface Serving {
        List<String> rows();

        void measure(EdgeStack stack, Role edge, Report report) throws Exception;
    }

    @Override
    public List<String> rows() {
        return Stream.concat(
                        Stream.of(Footprint.ROWS, Footprint.TENFOLD_ROWS),
                        SERVING.stream().map(Serving::rows))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        Predicate<List<String>> wanted = rows -> !Collections.disjoint(rows, chosen);
        try (Lifetime lifetime = new Lifetime()) {
            EdgeStack stack =
                    new EdgeStack(dir, lifetime.own(new KafkaProcess(dir, true)).settings(), lifetime);
            stack.feed().fill(ACTORS);
            // First, while the topic holds one record for each Actor.
            Footprint footprint = new Footprint(stack, report);
            if (wanted.test(Footprint.ROWS)) {
                footprint.measure();
            }
            List<Serving> loads =
                    SERVING.stream().filter(load -> wanted.test(load.rows())).toList();
            if (!loads.isEmpty()) {
                Role edge = stack.startEdge();
                for (Serving load : loads) {
                    load.measure(stack, edge, report);
                }
                edge.program().close();
            }
            if (wanted.test(Footprint.TENFOLD_ROWS)) {
                footprint.measureTenfold();
            }
        }
    }
}
