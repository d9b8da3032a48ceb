package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.bench.commands.ReadBenchmark;
import io.sluice.bench.commands.StartBenchmark;
import io.sluice.bench.edge.EdgeBenchmark;
import io.sluice.bench.egress.EgressBenchmark;
import io.sluice.bench.egress.MatcherBenchmark;
import io.sluice.bench.egress.TunnelBenchmark;
import io.sluice.bench.egress.TunnelMemoryBenchmark;
import io.sluice.bench.egress.TunnelStressBenchmark;
import io.sluice.bench.ingress.EnvoyBenchmark;
import io.sluice.bench.ingress.IngressBenchmark;
import io.sluice.bench.ingress.IngressPeersBenchmark;
import io.sluice.bench.pipeline.BridgeBenchmark;
import io.sluice.bench.pipeline.FanOutBenchmark;
import io.sluice.bench.pipeline.PropagationBenchmark;
import io.sluice.harness.Program;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Measures the rows that its argument picks, or all, and writes {@code target/bench.json}. Exits 1 if any fails. */
public final class Bench {
    private static final List<Benchmark> BENCHMARKS = List.of(
            new MatcherBenchmark(),
            new EgressBenchmark(),
            new TunnelBenchmark(),
            new TunnelMemoryBenchmark(),
            new TunnelStressBenchmark(),
            new IngressBenchmark(),
            new IngressPeersBenchmark(),
            new EnvoyBenchmark(),
            new BridgeBenchmark(),
            new PropagationBenchmark(true),
            new PropagationBenchmark(false),
            new FanOutBenchmark(),
            new EdgeBenchmark(),
            new StartBenchmark(),
            new ReadBenchmark());

    private Bench() {}

    public static void main(String[] args) throws IOException {
        List<String> rows =
                BENCHMARKS.stream().flatMap(each -> each.rows().stream()).toList();
        Set<String> chosen = args.length == 0 ? Set.copyOf(rows) : Selection.pick(args[0], rows);
        Path target = Files.createDirectories(Program.HOME.resolve("target"));
        Report report = new Report(new PrintStream(System.out, true, UTF_8));
        for (Benchmark benchmark : BENCHMARKS) {
            if (!Collections.disjoint(benchmark.rows(), chosen)) {
                run(benchmark, chosen, Files.createTempDirectory(target, "bench"), report);
            }
        }
        report.write(target.resolve("bench.json"));
        report.draw(target.resolve("bench.svg"));
        if (!report.failures().isEmpty()) {
            System.out.println("Failed: " + String.join(", ", report.failures()));
            System.exit(1);
        }
    }

    private static void run(Benchmark benchmark, Set<String> chosen, Path dir, Report report) throws IOException {
        int earlierFailures = report.failures().size();
        try {
            benchmark.run(chosen, dir, report);
        } catch (Exception | AssertionError e) {
            report.fail(benchmark.rows().stream().filter(chosen::contains).toList(), e);
        }
        if (report.failures().size() == earlierFailures) {
            MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
        } else {
            System.out.println("Any logs are in " + dir);
        }
    }
}
