package io.sluice.testing;

import io.sluice.embedded.EmbeddedBroker;
import io.sluice.embedded.EmbeddedRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.testcontainers.kafka.KafkaContainer;

/**
 * One broker and one registry for a whole test JVM, stopped and erased when it exits. Tests keep out of each other's
 * way by taking a {@link #newPrefix}. The system property {@code sluice.test.kafka} chooses the broker: {@code
 * embedded}, the default, or {@code testcontainers}.
 */
public final class TestKafka {
    private static final String KIND_PROPERTY = "sluice.test.kafka";
    private static final String IMAGE = "apache/kafka:4.4.0";

    private static @Nullable TestKafka shared;

    private record Broker(String bootstrapServers, Runnable stop) {}

    private final Path dir;
    private final Broker broker;
    private final EmbeddedRegistry registry;
    private final AtomicInteger prefixes = new AtomicInteger();

    private TestKafka() throws IOException {
        dir = Files.createTempDirectory("sluice-kafka-");
        String kind = System.getProperty(KIND_PROPERTY, "embedded");
        broker = switch (kind) {
            case "embedded" -> startEmbedded(dir.resolve("kafka"));
            case "testcontainers" -> startContainer();
            default ->
                throw new IllegalArgumentException(KIND_PROPERTY + " must be embedded or testcontainers, not " + kind);
        };
        registry = EmbeddedRegistry.start(dir.resolve("registry"), 0);
    }

    public static synchronized TestKafka shared() {
        if (shared == null) {
            try {
                shared = new TestKafka();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(shared::stop, "test-kafka-stop"));
        }
        return shared;
    }

    public String bootstrapServers() {
        return broker.bootstrapServers();
    }

    public String registryUrl() {
        return registry.url();
    }

    /** A prefix that no topic, group or subject has yet. */
    public String newPrefix() {
        return "test" + prefixes.incrementAndGet();
    }

    private static Broker startEmbedded(Path dir) {
        EmbeddedBroker broker = EmbeddedBroker.start(dir, 0, Map.of());
        return new Broker(broker.bootstrapServers(), broker::close);
    }

    private static Broker startContainer() {
        KafkaContainer container = new KafkaContainer(IMAGE);
        EmbeddedBroker.SINGLE_NODE.forEach((name, value) -> container.addEnv(variableFor(name), value));
        EmbeddedBroker.LOW_LATENCY.forEach((name, value) -> container.addEnv(variableFor(name), value));
        container.start();
        return new Broker(container.getBootstrapServers(), container::stop);
    }

    private static String variableFor(String setting) {
        return "KAFKA_" + setting.toUpperCase(Locale.ROOT).replace('.', '_');
    }

    private void stop() {
        registry.close();
        broker.stop().run();
        try {
            Utils.delete(dir.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
