package io.sluice.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.math.Quantiles;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A run's figures and failures. Prints each as it comes. Confined to the main thread. */
public final class Report {
    /** The peer's fields are null where there is no peer. */
    record Row(
            String id,
            String unit,
            double sluice,
            Double peer,
            @JsonProperty("peer_name") String peerName) {}

    private final PrintStream out;
    private final List<Row> rows = new ArrayList<>();
    private final Set<String> failures = new LinkedHashSet<>();

    public Report(PrintStream out) {
        this.out = out;
    }

    /** Prints the median of the rounds with their range, and keeps the median. */
    public void add(String id, String unit, List<Double> rounds) {
        double median = Quantiles.median().compute(rounds);
        rows.add(new Row(id, unit, median, null, null));
        out.printf(
                "%-42s %8s %-6s (%s to %s)%n",
                id, format(median), unit, format(Collections.min(rounds)), format(Collections.max(rounds)));
    }

    /** Adds a row that fails the run if its median is over {@code limit}. */
    public void addAtMost(double limit, String id, String unit, List<Double> rounds) {
        add(id, unit, rounds);
        double median = Quantiles.median().compute(rounds);
        if (Double.isNaN(median) || median > limit) {
            failures.add(id);
            out.println("FAILED " + id + ": the limit is " + format(limit));
        }
    }

    /** Fails rows that could not be measured. */
    public void fail(List<String> ids, Throwable cause) {
        failures.addAll(ids);
        out.println("FAILED " + String.join(", ", ids));
        cause.printStackTrace(out);
    }

    public List<String> failures() {
        return List.copyOf(failures);
    }

    public void write(Path file) throws IOException {
        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(file.toFile(), rows);
    }

    private static String format(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
