package io.sluice.chaos;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.harness.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code make chaos}: records a run and checks it. */
@Command(name = "chaos")
public final class Chaos implements Callable<Integer> {
    private static final int MAX_LINES = 10;

    @Option(names = "--faults", required = true)
    int faults;

    @Option(names = "--seed")
    long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--sabotage")
    Sabotage sabotage;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Chaos()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Path target = Files.createDirectories(Program.HOME.resolve("target"));
        Path dir = Files.createTempDirectory(target, "chaos-");
        System.out.println("SEED=" + seed + ". A run that fails keeps its history and logs in " + dir);
        // Every sabotage shows in the first outage, and needs no more than a small cluster.
        History history = sabotage == null
                ? Run.record(dir, Shape.FULL, seed, faults, Set.of())
                : Run.record(dir, Shape.SMALL, seed, 1, Set.of(sabotage));
        Files.copy(dir.resolve("history.txt"), target.resolve("chaos.txt"), StandardCopyOption.REPLACE_EXISTING);

        Summary summary = new Summary(history);
        System.out.println(summary.text());
        boolean passed = report("NotVacuous", summary.shortfalls());
        for (Checker checker : Checker.all()) {
            passed &= report(checker.name(), checker.violations(history));
        }
        if (sabotage != null) {
            passed = !sabotage.checker().violations(history).isEmpty();
            System.out.println(sabotage.checker().name() + (passed ? " caught " : " MISSED ") + sabotage);
        }
        if (passed) {
            MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return passed ? 0 : 1;
    }

    private static boolean report(String name, List<String> violations) {
        System.out.println(name + (violations.isEmpty() ? ": passed" : ": FAILED " + violations.size() + " times"));
        violations.stream().limit(MAX_LINES).forEach(line -> System.out.println("  " + line));
        return violations.isEmpty();
    }
}
