package io.sluice.bench.edge;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import io.sluice.bench.Report;
import io.sluice.bench.load.Turns;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** How long an edge takes to start, and its resident memory once 20 streams hold 5,000 names each. */
final class Footprint {
    static final List<String> ROWS = List.of("edge-start", "edge-start-warm", "edge-memory");
    static final List<String> TENFOLD_ROWS = List.of("edge-memory-10m", "edge-start-10m");

    private static final int NAMES = 5000;

    private final EdgeStack stack;
    private final Report report;
    private final List<Double> cold = new ArrayList<>();
    private final List<Double> warm = new ArrayList<>();
    private final List<Double> memory = new ArrayList<>();

    Footprint(EdgeStack stack, Report report) {
        this.stack = stack;
        this.report = report;
    }

    void measure() throws Exception {
        for (int round = 0; round < Turns.ROUNDS; round++) {
            round();
        }
        report.addAtMost(10, "edge-start", "s", cold);
        report.addAtMost(3, "edge-start-warm", "s", warm);
        // Once each, because a peer's figure is its live data and does not depend on timing.
        double go = residentMib(PeerProcess.go(stack.dir()));
        double java = residentMib(PeerProcess.java(stack.dir(), PeerProcess.JAVA_FOR_MEMORY));
        new Rivals(List.of(go), List.of(java)).report(report, 0.5, "edge-memory", "MiB", memory);
    }

    /** One round, since each takes minutes. */
    void measureTenfold() throws Exception {
        if (memory.isEmpty()) {
            round();
        }
        double usual = Quantiles.median().compute(memory);
        stack.feed().fill(10 * EdgeBenchmark.ACTORS);
        List.of(cold, warm, memory).forEach(List::clear);
        round();
        report.add("edge-start-10m", "s", cold);
        report.addAtMost(1.25 * usual, "edge-memory-10m", "MiB", memory);
    }

    private void round() throws Exception {
        Stopwatch starting = Stopwatch.createStarted();
        Role edge = stack.startEdge();
        cold.add(starting.elapsed().toMillis() / 1000.0);
        try (var _ = new Fleet(stack, stack.server(edge), NAMES)) {
            memory.add(residentMib(edge.program()));
        }
        edge.program().stop();
        starting.reset().start();
        edge.program().start();
        edge.awaitReady();
        warm.add(starting.elapsed().toMillis() / 1000.0);
        edge.program().close();
    }

    /** Unlike the edge, a peer collects its garbage first. */
    private double residentMib(PeerProcess peer) throws Exception {
        try (peer) {
            peer.fill(EdgeBenchmark.ACTORS);
            try (var _ = new Fleet(stack, peer.server(JavaControlPlane.SHARED), NAMES)) {
                peer.settle();
                return residentMib(peer.program());
            }
        }
    }

    private static double residentMib(Program program) throws IOException {
        return program.memoryKib("VmRSS") / 1024.0;
    }
}
