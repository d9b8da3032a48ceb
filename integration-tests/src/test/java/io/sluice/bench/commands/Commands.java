package io.sluice.bench.commands;

import static org.awaitility.Awaitility.await;

import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Times commands as whole processes, through the launcher, with a cache folder of their own in {@code dir}. */
record Commands(Path dir, Map<String, String> variables) {
    Commands withoutArchive() {
        Map<String, String> more = new HashMap<>(variables);
        more.put("SLUICE_CLASS_CACHE", "off");
        return new Commands(dir, more);
    }

    Program start(List<String> arguments) throws IOException {
        ProcessBuilder builder = Program.sluice("", arguments);
        builder.environment().remove("SLUICE_CLASS_CACHE");
        builder.environment().put("XDG_CACHE_HOME", dir.resolve("cache").toString());
        builder.environment().putAll(variables);
        return new Program(builder, Files.createTempFile(dir, arguments.getFirst(), ".log"));
    }

    /** The milliseconds of one run, which must succeed and print {@code expected}. */
    double millis(String expected, List<String> arguments) throws IOException {
        long startNanos = System.nanoTime();
        try (Program command = start(arguments)) {
            int exitCode = command.awaitExit();
            double millis = (System.nanoTime() - startNanos) / 1e6;
            if (exitCode != 0 || !command.output().contains(expected)) {
                throw new AssertionError(arguments + " exited " + exitCode + ", and should have exited 0 and printed \""
                        + expected + "\":\n" + command.output());
            }
            return millis;
        }
    }

    List<Double> millis(int runs, String expected, List<String> arguments) throws IOException {
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < runs; i++) {
            millis.add(millis(expected, arguments));
        }
        return millis;
    }

    /** Runs a command for the first time, and waits until its classes are in the archive. */
    void teach(String expected, List<String> arguments) throws IOException {
        millis(expected, arguments);
        String command = arguments.getFirst();
        awaitLearned(List.of("actor", "policy").contains(command) ? command + arguments.get(1) : command);
    }

    void awaitLearned(String lesson) {
        await().atMost(Duration.ofMinutes(3)).until(() -> {
            try (Stream<Path> folders = Files.list(dir.resolve("cache/sluice"))) {
                return folders.anyMatch(folder -> Files.exists(folder.resolve(lesson + ".learned")));
            }
        });
    }
}
