package io.sluice.bench.edge;

import io.grpc.Metadata;
import io.sluice.bench.Report;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Rounds;
import io.sluice.harness.Deployment.Role;
import io.sluice.proto.effective.EffectiveRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Ten thousand streams, each on its own connection, that hold the same Actor's policy. */
final class ManyStreams implements EdgeBenchmark.Serving {
    private static final int STREAMS = 10_000;
    private static final int CONNECTING_AT_ONCE = 500;
    private static final int WARM_UP_CHANGES = 10;
    private static final Duration REST = Duration.ofMillis(300);
    private static final int ACTOR = 0;

    @Override
    public List<String> rows() {
        return List.of("edge-streams", "stress-edge-connect");
    }

    @Override
    public void measure(EdgeStack stack, Role edge, Report report) throws Exception {
        XdsServer server = stack.server(edge);
        List<Subscriber> streams = new ArrayList<>();
        try {
            List<Double> connecting = new ArrayList<>();
            while (streams.size() < STREAMS) {
                connecting.add(new CpuMeter(server.process())
                        .measure(() -> connect(stack, server, streams))
                        .cpuMicrosEach());
            }
            report.add("stress-edge-connect", "CPU µs", connecting);

            List<Double> millis = Rounds.after(WARM_UP_CHANGES, () -> {
                // For the edge to read the ACKs of the change before. Only its status service could say when it has,
                // and a report on every stream would leave the edge garbage to collect during the timed change.
                Thread.sleep(REST);
                return fanOutMillis(server, streams);
            });
            report.addAtMost(250, "edge-streams", "ms", millis);
        } finally {
            streams.forEach(Subscriber::close);
        }
    }

    private static long connect(EdgeStack stack, XdsServer server, List<Subscriber> streams) {
        List<Subscriber> more = Stream.generate(() -> stack.connect(server, new Metadata()))
                .limit(CONNECTING_AT_ONCE)
                .toList();
        streams.addAll(more);
        Subscriber.awaitAll(more.stream().map(stream -> stream.subscribe(List.of(Population.resourceName(ACTOR)))));
        return more.size();
    }

    private static double fanOutMillis(XdsServer server, List<Subscriber> streams) {
        EffectiveRecord record = Population.revise(ACTOR, Population.USUAL_RULES);
        String name = Population.resourceName(ACTOR);
        List<CompletableFuture<Void>> heard = streams.stream()
                .map(stream -> stream.expect(name, record.getPolicy()))
                .toList();
        long start = System.nanoTime();
        server.changes().accept(ACTOR, record);
        Subscriber.awaitAll(heard.stream());
        return (System.nanoTime() - start) / 1e6;
    }
}
