package io.sluice.harness;

import static org.awaitility.Awaitility.await;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A child process with its output in a file. It can be stopped in each way that production does, and started again. */
public final class Program implements AutoCloseable {
    public static final Path HOME =
            Path.of(System.getProperty("sluice.home")).toAbsolutePath().normalize();

    /** For processes that live too briefly to gain from the optimizing compiler. */
    public static final String QUICK_START = "-XX:TieredStopAtLevel=1 -Xmx768m";

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final ProcessBuilder builder;
    private final Path log;
    private volatile Process process;

    public Program(ProcessBuilder builder, Path log) {
        this.builder = builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        this.log = log;
        start();
    }

    /**
     * The launcher as users run it, on this JDK, and deaf to any SLUICE_ variables of whoever runs the tests. It keeps no
     * class archive.
     */
    public static ProcessBuilder sluice(String javaOptions, List<String> arguments) {
        List<String> command =
                new ArrayList<>(List.of(HOME.resolve("bin/sluice").toString()));
        command.addAll(arguments);
        return withSluiceEnvironment(new ProcessBuilder(command), javaOptions);
    }

    public static ProcessBuilder withSluiceEnvironment(ProcessBuilder builder, String javaOptions) {
        builder.environment().keySet().removeIf(name -> name.startsWith("SLUICE_"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("SLUICE_JAVA_OPTS", javaOptions);
        builder.environment().put("SLUICE_CLASS_CACHE", "off");
        return builder;
    }

    /** A main class on this JVM's class path. */
    public static ProcessBuilder java(String javaOptions, Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(javaOptions.split(" ")));
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
        command.add("-Dlogback.configurationFile=" + HOME.resolve(".mvn/logback-test.xml"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** The copy of a program that interop/install.sh provided, or else its bare name, for the PATH to find. */
    public static String installed(String name) {
        Path copy = HOME.resolve(".interop/bin").resolve(name);
        return Files.isExecutable(copy) ? copy.toString() : name;
    }

    public void start() {
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for {@code condition}, and fails with the output if the process ends first or it never holds. */
    public void awaitUntil(Callable<Boolean> condition) {
        awaitUntil(condition, PATIENCE);
    }

    public void awaitUntil(Callable<Boolean> condition, Duration patience) {
        try {
            await().atMost(patience)
                    .pollInterval(Duration.ofMillis(50))
                    .failFast(() -> !process.isAlive())
                    .until(condition);
        } catch (RuntimeException e) {
            throw new AssertionError(log.getFileName() + " says:\n" + output(), e);
        }
    }

    public String output() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Its standard input, which is buffered. */
    public OutputStream input() {
        return process.getOutputStream();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** A figure from the kernel's status of the process, such as {@code VmRSS}. Linux only. */
    public long memoryKib(String field) throws IOException {
        String line = Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                .filter(each -> each.startsWith(field + ":"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(CharMatcher.inRange('0', '9').retainFrom(line));
    }

    public int awaitExit() {
        return process.onExit()
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    /** SIGSTOP. Only {@link #resume} and {@link #close} have any effect on a paused process. */
    public void pause() {
        signal("STOP");
    }

    /** SIGCONT. */
    public void resume() {
        signal("CONT");
    }

    private void signal(String name) {
        try {
            // The shell's own kill, because a minimal system has no other.
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            if (kill.onExit().join().exitValue() != 0) {
                throw new AssertionError("SIG" + name + " found no process; see " + log);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** SIGTERM. */
    public void stop() {
        process.destroy();
        awaitExit();
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        awaitExit();
    }
}
