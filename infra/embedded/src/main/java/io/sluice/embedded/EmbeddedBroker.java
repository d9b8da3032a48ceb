package io.sluice.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real KRaft node, by default a cluster of one. Its directory holds no address, so it may restart on any port. */
public final class EmbeddedBroker implements AutoCloseable {
    /** The broker settings that Sluice recommends. They apply unless overridden. */
    public static final Map<String, String> LOW_LATENCY = Map.of(
            // A transaction that follows another at once waits this long, which decides the tail of propagation.
            "add.partitions.to.txn.retry.backoff.ms", "1",
            // An abandoned transaction hides later revocations until this sweep finds it.
            "transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");

    /** Overrides that undo {@link #LOW_LATENCY}, for measuring Sluice on a Kafka that nobody has tuned. */
    public static final Map<String, String> KAFKA_DEFAULTS = Map.of(
            "add.partitions.to.txn.retry.backoff.ms", "20",
            "transaction.abort.timed.out.transaction.cleanup.interval.ms", "10000");

    /** What makes a cluster of one node work, start quickly and stay small. */
    public static final Map<String, String> SINGLE_NODE = Map.ofEntries(
            Map.entry("auto.create.topics.enable", "false"),
            Map.entry("offsets.topic.replication.factor", "1"),
            Map.entry("offsets.topic.num.partitions", "1"),
            Map.entry("transaction.state.log.replication.factor", "1"),
            Map.entry("transaction.state.log.min.isr", "1"),
            Map.entry("transaction.state.log.num.partitions", "1"),
            Map.entry("share.coordinator.state.topic.replication.factor", "1"),
            Map.entry("share.coordinator.state.topic.min.isr", "1"),
            Map.entry("group.initial.rebalance.delay.ms", "0"),
            Map.entry("group.streams.initial.rebalance.delay.ms", "0"),
            Map.entry("group.min.session.timeout.ms", "1000"),
            // Start-up and shutdown each take a few heartbeats, and a restart after a crash waits out the session.
            Map.entry("broker.heartbeat.interval.ms", "200"),
            Map.entry("broker.session.timeout.ms", "6000"),
            // The default takes 128 MiB of heap up front.
            Map.entry("log.cleaner.dedupe.buffer.size", String.valueOf(16 << 20)));

    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final int port;

    private EmbeddedBroker(KafkaRaftServer server, int port) {
        this.server = server;
        this.port = port;
    }

    /**
     * Returns once the broker serves requests.
     *
     * @param port zero for any free port
     * @param overrides broker settings, which win over this class's own
     * @throws UncheckedIOException if the port is taken or the directory cannot be used
     */
    public static EmbeddedBroker start(Path dir, int port, Map<String, String> overrides) {
        return start(dir, port, Uuid.randomUuid().toString(), overrides);
    }

    /**
     * Starts one node of the cluster {@code clusterId}, and returns once that cluster has a quorum. With several nodes,
     * {@code overrides} must give {@code node.id}, the listeners, the voters and the replication factors.
     */
    public static EmbeddedBroker start(Path dir, int port, String clusterId, Map<String, String> overrides) {
        String logDir = dir.toAbsolutePath().toString();
        Ports ports = Ports.find(port);
        Properties config = nodeConfig(logDir, ports);
        config.putAll(SINGLE_NODE);
        config.putAll(LOW_LATENCY);
        config.putAll(overrides);
        if (!Files.exists(dir.resolve("meta.properties"))) {
            format(logDir, clusterId, Integer.parseInt(config.getProperty("node.id")));
        }
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
        try {
            server.startup();
        } catch (RuntimeException e) {
            server.shutdown();
            throw e;
        }
        return new EmbeddedBroker(server, ports.broker());
    }

    public String bootstrapServers() {
        return Loopback.hostAndPort(port);
    }

    public InetSocketAddress address() {
        return Loopback.address(port);
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    private static Properties nodeConfig(String logDir, Ports ports) {
        String clients = "PLAINTEXT://" + Loopback.hostAndPort(ports.broker());
        String controller = Loopback.hostAndPort(ports.controller());
        Properties config = new Properties();
        config.setProperty("process.roles", "broker,controller");
        config.setProperty("node.id", String.valueOf(NODE_ID));
        config.setProperty("log.dirs", logDir);
        config.setProperty("listeners", clients + "," + CONTROLLER + "://" + controller);
        config.setProperty("advertised.listeners", clients);
        config.setProperty("controller.listener.names", CONTROLLER);
        config.setProperty("controller.quorum.voters", NODE_ID + "@" + controller);
        config.setProperty("server.max.startup.time.ms", "120000");
        return config;
    }

    private static void format(String logDir, String clusterId, int nodeId) {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(nodeId)
                    .setClusterId(clusterId)
                    .addDirectory(logDir)
                    .setMetadataLogDirectory(logDir)
                    .setControllerListenerName(CONTROLLER)
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .run();
        } catch (Exception e) {
            throw new UncheckedIOException(
                    "cannot keep Kafka's data in " + logDir + ": " + e.getMessage(), new IOException(e));
        }
    }

    /** The quorum's address has to be known before it binds, so both ports are tried first and then released. */
    private record Ports(int broker, int controller) {
        static Ports find(int wanted) {
            try (ServerSocket broker = new ServerSocket();
                    ServerSocket controller = new ServerSocket()) {
                broker.bind(Loopback.address(wanted));
                controller.bind(Loopback.address(0));
                return new Ports(broker.getLocalPort(), controller.getLocalPort());
            } catch (IOException e) {
                throw new UncheckedIOException(
                        "Kafka cannot listen on " + Loopback.hostAndPort(wanted) + ": " + e.getMessage(), e);
            }
        }
    }
}
