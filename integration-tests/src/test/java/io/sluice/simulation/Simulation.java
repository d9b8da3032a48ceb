package io.sluice.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Runs histories under some checkers, and reports a failure with what is needed to see it again. */
record Simulation(Sabotage sabotage, List<Function<Cluster, Observer>> checkers) {
    static final Simulation INTACT = new Simulation(
            Sabotage.NONE,
            List.of(
                    cluster -> new OnDemand(),
                    BoundToTheUid::new,
                    Atomic::new,
                    PromptRevocation::new,
                    NoSpuriousCuts::new,
                    NeverBackwards::new,
                    BoundedStaleness::new,
                    BoundedMemory::new,
                    NothingLost::new,
                    cluster -> new OneGenerationPerChange(),
                    MarksCoverFanOut::new,
                    Convergence::new));

    private static final int TRACE_LINES = 40;

    void run(long seed, Tally tally) {
        try {
            new Cluster(seed, sabotage, tally).run(checkers);
        } catch (RuntimeException | AssertionError e) {
            // Tracing would take longer than the history does, so only a failed one is run again for it.
            List<String> trace = trace(seed);
            String ending = String.join("\n", trace.subList(Math.max(0, trace.size() - TRACE_LINES), trace.size()));
            throw new AssertionError(
                    "%s%nReplay with -Dsluice.seed=%d. The history ended:%n%s".formatted(e.getMessage(), seed, ending),
                    e);
        }
    }

    /** Everything that happens in a history, up to its failure if it has one. */
    List<String> trace(long seed) {
        List<String> lines = new ArrayList<>();
        List<Function<Cluster, Observer>> observers = new ArrayList<>(checkers);
        observers.add(0, cluster -> new Trace(cluster, lines));
        try {
            new Cluster(seed, sabotage, new Tally()).run(observers);
        } catch (RuntimeException | AssertionError e) {
            lines.add(e.toString());
        }
        return lines;
    }
}
