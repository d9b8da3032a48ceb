package io.sluice.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.harness.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs the benchmarks that its argument lists, or all of them, and writes {@code target/bench.json}. */
public final class Bench {
    private Bench() {}

    /** One figure. The peer's fields are null where there is no peer. */
    record Row(
            String id,
            String unit,
            double sluice,
            Double peer,
            @JsonProperty("peer_name") String peerName) {
        /** Prints the median of the rounds with their spread, and keeps the median. */
        static Row medianOf(String id, String unit, List<Double> rounds) {
            List<Double> sorted = rounds.stream().sorted().toList();
            double median = sorted.get(sorted.size() / 2);
            System.out.printf(
                    Locale.ROOT,
                    "%-28s %8.1f %s  (%.1f to %.1f)%n",
                    id,
                    median,
                    unit,
                    sorted.get(0),
                    sorted.get(sorted.size() - 1));
            return new Row(id, unit, median, null, null);
        }
    }

    interface Benchmark {
        List<Row> run(Path dir) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Map<String, Benchmark> benchmarks = new LinkedHashMap<>();
        benchmarks.put("revoke-p99", dir -> RevocationBenchmark.run(dir, true, ""));
        benchmarks.put("revoke-p99-default-broker", dir -> RevocationBenchmark.run(dir, false, "-default-broker"));

        List<String> chosen = args.length == 0 ? List.copyOf(benchmarks.keySet()) : List.of(args[0].split(","));
        if (!benchmarks.keySet().containsAll(chosen)) {
            throw new IllegalArgumentException("ONLY takes any of " + benchmarks.keySet());
        }
        Path target = Files.createDirectories(Program.HOME.resolve("target"));
        List<Row> rows = new ArrayList<>();
        for (String id : chosen) {
            // A failed run keeps its folder, for the logs.
            Path dir = Files.createTempDirectory(target, id);
            rows.addAll(benchmarks.get(id).run(dir));
            MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(target.resolve("bench.json").toFile(), rows);
    }
}
