package io.sluice.interop;

import com.google.common.base.Splitter;
import io.sluice.harness.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs the programs that {@code integration-tests/interop/install.sh} provides. Closing ends any that still run. */
final class Tools implements AutoCloseable {
    private static final String SEARCH_PATH = Program.HOME.resolve(".interop/bin") + ":" + System.getenv("PATH");

    private final Path dir;
    private final List<Program> started = new CopyOnWriteArrayList<>();

    /** How a program ended, and its two output streams as one. */
    record Result(int exitCode, String output) {
        static Result of(Program program) {
            return new Result(program.awaitExit(), program.output());
        }

        /** The output of a program that must have succeeded. */
        String succeeded() {
            if (exitCode != 0) {
                throw new AssertionError("exit code " + exitCode + ":\n" + output);
            }
            return output;
        }

        /** The output of a program that must have failed. */
        String failed() {
            if (exitCode == 0) {
                throw new AssertionError("exit code 0:\n" + output);
            }
            return output;
        }
    }

    /** {@code dir} is the programs' working and home folder, so that no one's own settings reach them. */
    Tools(Path dir) {
        this.dir = dir;
    }

    /** Runs one program to its end. */
    static Result run(Path dir, Map<String, String> variables, List<String> command) {
        try (Tools tools = new Tools(dir)) {
            return Result.of(tools.start(variables, command));
        }
    }

    /** Where {@code program} is, for a library that starts it itself. */
    static Path find(String program) {
        return Splitter.on(':')
                .splitToStream(SEARCH_PATH)
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new AssertionError(program + " is not on the PATH"));
    }

    Program start(Map<String, String> variables, List<String> command) {
        // Through env, which searches the PATH given here and not this JVM's.
        ProcessBuilder builder = new ProcessBuilder("env").directory(dir.toFile());
        builder.command().addAll(command);
        Map<String, String> environment = builder.environment();
        environment.clear();
        environment.put("PATH", SEARCH_PATH);
        environment.put("HOME", dir.toString());
        environment.putAll(variables);
        return start(Path.of(command.getFirst()).getFileName().toString(), builder);
    }

    /** This JDK's {@code java}, for a program that lives too briefly to gain from the optimizing compiler. */
    Program startJava(List<String> arguments) {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        List<String> command = new ArrayList<>(List.of(java.toString(), "-XX:TieredStopAtLevel=1"));
        command.addAll(arguments);
        return start(Map.of(), command);
    }

    Program start(String name, ProcessBuilder builder) {
        try {
            Program program = new Program(builder, Files.createTempFile(dir, name + "-", ".log"));
            started.add(program);
            return program;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        started.forEach(Program::close);
    }
}
