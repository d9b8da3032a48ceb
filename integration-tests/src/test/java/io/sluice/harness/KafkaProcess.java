package io.sluice.harness;

import com.google.common.net.HostAndPort;
import io.sluice.embedded.EmbeddedBroker;
import io.sluice.embedded.EmbeddedRegistry;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A broker and a registry in a process of their own, so that a benchmark's load does not share their heap. */
public final class KafkaProcess implements AutoCloseable {
    private static final String READY = "Kafka is ready";
    // What the launcher gives the broker of `sluice dev`.
    private static final String LESS_INLINING = " -XX:InlineSmallCode=1000 -XX:FreqInlineSize=120 -XX:MaxInlineLevel=9";

    private final HostAndPort broker = FreePorts.next();
    private final HostAndPort registry = FreePorts.next();
    private final Program program;

    /** Starts with the broker settings that Sluice recommends if {@code tuned}, and otherwise with Kafka's own. */
    public KafkaProcess(Path dir, boolean tuned) {
        List<String> arguments = List.of(dir.toString(), "" + broker.getPort(), "" + registry.getPort(), "" + tuned);
        // The heap and collector settings of Kafka's own start script.
        String javaOptions = "-Xms1g -Xmx1g -XX:+UseG1GC -XX:MaxGCPauseMillis=20" + (tuned ? LESS_INLINING : "");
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
