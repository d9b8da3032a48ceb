package io.sluice.bench.edge;

import com.google.common.collect.Streams;
import io.grpc.Metadata;
import io.sluice.api.xds.Positions;
import io.sluice.bench.Report;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Rounds;
import io.sluice.harness.Deployment.Role;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A reconnect storm: 20 clients come from another edge at once, and each presents every version that it holds. */
final class Resumption implements EdgeBenchmark.Serving {
    // With their versions, the larger fills most of the 4 MiB that a request may take.
    private static final List<Integer> SIZES = List.of(2000, 20_000);

    @Override
    public List<String> rows() {
        return SIZES.stream().map(Resumption::row).toList();
    }

    @Override
    public void measure(EdgeStack stack, Role edge, Report report) throws Exception {
        XdsServer server = stack.server(edge);
        for (int names : SIZES) {
            List<Map<String, String>> caches = IntStream.range(0, Fleet.STREAMS)
                    .mapToObj(client -> fetch(stack, server, client * names, names))
                    .toList();
            List<Double> costs =
                    Rounds.after(0, () -> resume(stack, server, caches).cpuMicrosEach());
            report.add(row(names), "CPU µs", costs);
        }
    }

    private static String row(int names) {
        return "stress-edge-resume-" + names;
    }

    /** The current version of each name in a range. */
    private static Map<String, String> fetch(EdgeStack stack, XdsServer server, int first, int names) {
        Map<String, String> versions = new ConcurrentHashMap<>();
        try (Subscriber stream = stack.connect(server, new Metadata())) {
            var request = stream.request().addAllResourceNamesSubscribe(Population.resourceNames(first, first + names));
            Subscriber.awaitAll(Stream.of(
                    stream.ask(request, resource -> versions.put(resource.getName(), resource.getVersion()) == null)));
        }
        return versions;
    }

    /** The edge's cost for each name, all of which it has to confirm without sending a policy. */
    private static Cost resume(EdgeStack stack, XdsServer server, List<Map<String, String>> caches) throws Exception {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of(Positions.HEADER, Metadata.ASCII_STRING_MARSHALLER), Positions.NONE.toString());
        List<Subscriber> streams =
                caches.stream().map(cache -> stack.connect(server, headers)).toList();
        try {
            return new CpuMeter(server.process()).measure(() -> {
                Subscriber.awaitAll(Streams.zip(
                        streams.stream(),
                        caches.stream(),
                        (stream, cache) -> stream.ask(
                                stream.request()
                                        .addAllResourceNamesSubscribe(cache.keySet())
                                        .putAllInitialResourceVersions(cache),
                                resource -> !resource.hasResource())));
                return caches.stream().mapToLong(Map::size).sum();
            });
        } finally {
            streams.forEach(Subscriber::close);
        }
    }
}
