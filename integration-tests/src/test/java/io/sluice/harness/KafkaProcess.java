package io.sluice.harness;

import com.google.common.net.HostAndPort;
import io.sluice.embedded.EmbeddedBroker;
import io.sluice.embedded.EmbeddedRegistry;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A broker and a registry in a process of their own, so that a benchmark's load does not share their heap. */
public final class KafkaProcess implements AutoCloseable {
    private static final String READY = "Kafka is ready";
    // The heap and collector settings of Kafka's own start script.
    private static final String STOCK_OPTIONS = "-Xms1g -Xmx1g -XX:+UseG1GC -XX:MaxGCPauseMillis=20";
    // Left to meet that goal, the collector shrinks the young generation until it pauses every other second.
    private static final String FEWER_PAUSES = "-Xmn640m";
    private static final Pattern LAUNCHER_OPTIONS = Pattern.compile("(?m)^kafka=\"\\$server (.+)\"$");

    private final HostAndPort broker = FreePorts.next();
    private final HostAndPort registry = FreePorts.next();
    private final Program program;

    /** Starts with the broker settings that Sluice recommends if {@code tuned}, and otherwise with Kafka's own. */
    public KafkaProcess(Path dir, boolean tuned) throws IOException {
        List<String> arguments = List.of(dir.toString(), "" + broker.getPort(), "" + registry.getPort(), "" + tuned);
        String javaOptions = tuned ? String.join(" ", STOCK_OPTIONS, FEWER_PAUSES, compilerOptions()) : STOCK_OPTIONS;
        program = new Program(Program.java(javaOptions, KafkaProcess.class, arguments), dir.resolve("kafka.log"));
        program.awaitUntil(() -> program.output().contains(READY));
    }

    public KafkaSettings settings() {
        return KafkaSettings.of(Topics.DEFAULT, broker.toString(), "http://" + registry);
    }

    public ProcessHandle handle() {
        return program.handle();
    }

    @Override
    public void close() {
        program.close();
    }

    /** What the launcher adds for Kafka's code, and so gives the broker of {@code sluice dev}. */
    private static String compilerOptions() throws IOException {
        return LAUNCHER_OPTIONS
                .matcher(Files.readString(Program.HOME.resolve("bin/sluice")))
                .results()
                .findFirst()
                .orElseThrow(() -> new AssertionError("the launcher has no line that matches " + LAUNCHER_OPTIONS))
                .group(1);
    }

    public static void main(String[] args) throws IOException {
        Path dir = Path.of(args[0]);
        Map<String, String> overrides = Boolean.parseBoolean(args[3]) ? Map.of() : EmbeddedBroker.KAFKA_DEFAULTS;
        EmbeddedBroker.start(dir.resolve("kafka"), Integer.parseInt(args[1]), overrides);
        EmbeddedRegistry.start(dir.resolve("registry"), Integer.parseInt(args[2]));
        System.out.println(READY);
        // Standard input ends when the parent does, however it ends.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }
}
