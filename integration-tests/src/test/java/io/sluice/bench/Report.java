package io.sluice.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.math.Quantiles;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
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

    /** What something else measured on the same work. */
    public record Peer(String name, List<Double> rounds) {
        public static final Comparator<Peer> BY_MEDIAN = Comparator.comparingDouble(peer -> median(peer.rounds()));
    }

    private final PrintStream out;
    private final List<Row> rows = new ArrayList<>();
    private final List<Chart.Bar> bars = new ArrayList<>();
    private final Set<String> failures = new LinkedHashSet<>();

    public Report(PrintStream out) {
        this.out = out;
    }

    /** Prints the median of the rounds with their range, and keeps the median. */
    public void add(String id, String unit, List<Double> rounds) {
        rows.add(new Row(id, unit, median(rounds), null, null));
        print(id, unit, rounds, "");
    }

    /** Adds a row with the peer's figure beside it, and returns the ratio of Sluice's median to the peer's. */
    public double add(String id, String unit, List<Double> rounds, Peer peer) {
        double ratio = median(rounds) / median(peer.rounds());
        rows.add(new Row(id, unit, median(rounds), median(peer.rounds()), peer.name()));
        print(id, unit, rounds, "");
        print("  " + peer.name(), unit, peer.rounds(), "  ratio " + format(ratio));
        return ratio;
    }

    /** Adds a row that fails the run if its median is over {@code limit}. */
    public void addAtMost(double limit, String id, String unit, List<Double> rounds) {
        add(id, unit, rounds);
        require(median(rounds) <= limit, id, "the limit is " + format(limit));
    }

    /** Adds a row that fails the run if its median is under {@code limit}. */
    public void addAtLeast(double limit, String id, String unit, List<Double> rounds) {
        add(id, unit, rounds);
        require(median(rounds) >= limit, id, "it must be at least " + format(limit));
    }

    /** Adds a row that fails the run if its median is over {@code ratio} times the peer's. */
    public void addAtMost(double ratio, String id, String unit, List<Double> rounds, Peer peer) {
        double measured = add(id, unit, rounds, peer);
        bars.add(new Chart.Bar(id, peer.name(), 1 / measured, 1 / ratio));
        require(measured <= ratio, id, "the ratio must be at most " + format(ratio));
    }

    /** Adds a row that fails the run if its median is under {@code ratio} times the peer's. */
    public void addAtLeast(double ratio, String id, String unit, List<Double> rounds, Peer peer) {
        double measured = add(id, unit, rounds, peer);
        bars.add(new Chart.Bar(id, peer.name(), measured, ratio));
        require(Double.isFinite(measured) && measured >= ratio, id, "the ratio must be at least " + format(ratio));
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

    /** Draws the rows whose target is a ratio to a peer. */
    public void draw(Path file) throws IOException {
        Files.writeString(file, Chart.of(bars));
    }

    private void print(String label, String unit, List<Double> rounds, String note) {
        out.printf(
                "%-42s %8s %-6s (%s to %s)%s%n",
                label,
                format(median(rounds)),
                unit,
                format(Collections.min(rounds)),
                format(Collections.max(rounds)),
                note);
    }

    private void require(boolean met, String id, String limit) {
        if (!met) {
            failures.add(id);
            out.println("FAILED " + id + ": " + limit);
        }
    }

    private static double median(List<Double> rounds) {
        return Quantiles.median().compute(rounds);
    }

    private static String format(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
