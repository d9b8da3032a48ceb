package io.sluice.chaos;

import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.sluice.api.name.LogPosition;
import io.sluice.chaos.Node.Tier;
import io.sluice.cli.role.Lifetime;
import io.sluice.embedded.EmbeddedRegistry;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Program;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;

/** The processes under test, and the means to hurt them. Faults on different nodes may come from different threads. */
final class Cluster {
    private static final int PARTITIONS = 3;
    // The launcher picks G1, whose threads would crowd nine JVMs on a small machine.
    private static final String JAVA_OPTIONS = Program.QUICK_START + " -Xmx384m -XX:-UseG1GC -XX:+UseSerialGC";
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final long CURRENT_MILLIS = 3000;

    private final History history;
    private final Network network;
    private final KafkaSettings kafka;
    private final Deployment deployment;
    // Both are filled by the constructor, and only read after it.
    private final Map<Node, Program> programs = new LinkedHashMap<>();
    private final Map<Node, Role> roles = new LinkedHashMap<>();
    // Guarded by this.
    private boolean ended;

    /** Launches every process. Closing {@code lifetime}, or stopping this JVM, kills them, paused or not. */
    Cluster(Path dir, History history, ToLongFunction<Node> boundMillis, Lifetime lifetime) throws IOException {
        this.history = history;
        Shape shape = history.shape();
        network = lifetime.own(new Network());
        Brokers brokers = new Brokers(dir, shape, network);
        for (Node broker : shape.nodes(Tier.BROKER)) {
            programs.put(broker, lifetime.own(brokers.start(broker, JAVA_OPTIONS)));
        }
        EmbeddedRegistry registry = lifetime.own(EmbeddedRegistry.start(dir.resolve("registry"), 0));
        kafka = KafkaSettings.of(Topics.DEFAULT, brokers.directBootstrap(), registry.url());
        programs.forEach((broker, program) -> program.awaitUntil(() -> isReady(broker)));

        deployment = lifetime.own(new Deployment(dir, kafka, PARTITIONS, JAVA_OPTIONS));
        for (int bit = 0; bit < Bits.COUNT; bit++) {
            deployment.addHost(Bits.host(bit));
        }
        // The bound is a fraction of its default, so the wait for a silent broker has to shrink with it.
        Path config = Files.writeString(
                dir.resolve("client.properties"), "request.timeout.ms=5000\nsocket.connection.setup.timeout.ms=2000\n");
        for (Node node : Brokers.clients(shape)) {
            String[] flags = {"--bootstrap=" + brokers.bootstrapFor(node), "--kafka-config=" + config};
            roles.put(node, node.tier() == Tier.EDGE ? deployment.startEdge(flags) : deployment.startResolver(flags));
        }
        for (Node gateway : shape.nodes(Tier.GATEWAY)) {
            List<HostAndPort> edges = shape.nodes(Tier.EDGE).stream()
                    .map(edge -> network.connect(gateway, edge, role(edge).address()))
                    .toList();
            String bound = "--max-staleness=" + boundMillis.applyAsLong(gateway) / 1000 + "s";
            // The tunnels here never end, so a drain always takes its whole limit.
            roles.put(gateway, deployment.startEgress(edges, bound, "--drain-timeout=1s"));
        }
        roles.forEach((node, role) -> programs.put(node, role.program()));
        lifetime.own(this::end);
    }

    KafkaSettings kafka() {
        return kafka;
    }

    Deployment deployment() {
        return deployment;
    }

    Role role(Node node) {
        return roles.get(node);
    }

    List<LogPosition> logEnds() {
        try (TopicAdmin topics = new TopicAdmin(kafka)) {
            List<Long> ends = topics.logEnds();
            return IntStream.range(0, ends.size())
                    .mapToObj(partition -> new LogPosition(partition, ends.get(partition)))
                    .toList();
        }
    }

    /** Starts a fault, and returns what heals it. */
    Runnable inject(Fault fault) {
        requireAlive(fault.target());
        Program program = programs.get(fault.target());
        return switch (fault.kind()) {
            case SIGKILL -> {
                program.close();
                yield () -> restart(program);
            }
            case SIGTERM -> {
                program.stop();
                yield () -> restart(program);
            }
            case SIGSTOP -> {
                program.pause();
                yield program::resume;
            }
            case BLACK_HOLE, RESET -> network.partition(fault);
        };
    }

    /**
     * Waits until every node is ready, and each gateway has proof of a view that is later than this call. No fault may
     * be in force, so a process that is not running has exited by itself.
     */
    void awaitCalm() {
        long since = history.now();
        try {
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(250))
                    .pollInSameThread()
                    .until(() -> {
                        requireAllAlive();
                        return history.shape().nodes(Tier.GATEWAY).stream().allMatch(it -> isCurrent(it, since))
                                && programs.keySet().stream().allMatch(this::isReady);
                    });
        } catch (ConditionTimeoutException e) {
            List<Node> unready =
                    programs.keySet().stream().filter(node -> !isReady(node)).toList();
            throw new AssertionError("no recovery within " + PATIENCE.toSeconds() + " s; not ready: " + unready, e);
        }
        history.add(new Event.Calm(history.now()));
    }

    void requireAllAlive() {
        programs.keySet().forEach(this::requireAlive);
    }

    private boolean isCurrent(Node gateway, long since) {
        long asked = history.now();
        try {
            double age = 1000 * role(gateway).admin().metric("sluice_client_staleness_seconds");
            return age < CURRENT_MILLIS && asked - age > since;
        } catch (UncheckedIOException | AssertionError starting) {
            return false;
        }
    }

    private boolean isReady(Node node) {
        Program program = programs.get(node);
        return node.tier() == Tier.BROKER
                ? program.output().contains(Broker.readyLine(program.handle().pid()))
                : role(node).admin().isReady();
    }

    private void requireAlive(Node node) {
        Program program = programs.get(node);
        if (!program.handle().isAlive()) {
            throw new AssertionError(node + " exited by itself, with code " + program.awaitExit());
        }
    }

    private synchronized void restart(Program program) {
        if (!ended) {
            program.start();
        }
    }

    /** Kills under the lock, so that a fault that is being healed cannot leave a process behind. */
    private synchronized void end() {
        ended = true;
        programs.values().forEach(Program::close);
    }
}
