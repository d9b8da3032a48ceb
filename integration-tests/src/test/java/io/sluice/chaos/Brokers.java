package io.sluice.chaos;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import io.sluice.chaos.Node.Tier;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * Lays out a KRaft cluster. A Kafka client dials whatever its listener advertises, so each resolver and edge has a
 * listener of its own on each broker, which advertises the link between the two. Brokers and producers dial directly.
 */
final class Brokers {
    private final Path dir;
    private final Network network;
    private final String clusterId = Uuid.randomUuid().toString();
    private final List<Node> brokers;
    private final List<Node> clients;
    private final Map<Node, HostAndPort> direct;
    private final Map<Node, HostAndPort> controllers;

    Brokers(Path dir, Shape shape, Network network) {
        this.dir = dir;
        this.network = network;
        brokers = shape.nodes(Tier.BROKER);
        clients = clients(shape);
        direct = Maps.toMap(brokers, broker -> FreePorts.next());
        controllers = Maps.toMap(brokers, broker -> FreePorts.next());
    }

    static List<Node> clients(Shape shape) {
        return Stream.of(Tier.RESOLVER, Tier.EDGE)
                .flatMap(tier -> shape.nodes(tier).stream())
                .toList();
    }

    String directBootstrap() {
        return join(direct::get);
    }

    String bootstrapFor(Node client) {
        return join(broker -> network.address(client, broker));
    }

    Program start(Node broker, String javaOptions) throws IOException {
        Path file = dir.resolve(broker + ".properties");
        Files.writeString(file, Joiner.on('\n').withKeyValueSeparator('=').join(settings(broker)));
        List<String> arguments = List.of(dir.resolve(broker.toString()).toString(), clusterId, file.toString());
        return new Program(Program.java(javaOptions, Broker.class, arguments), dir.resolve(broker + ".log"));
    }

    private Map<String, Object> settings(Node broker) {
        Map<String, HostAndPort> bound = new LinkedHashMap<>();
        bound.put("PLAINTEXT", direct.get(broker));
        bound.put("CONTROLLER", controllers.get(broker));
        Map<String, HostAndPort> advertised = new LinkedHashMap<>(bound);
        for (Node client : clients) {
            String listener = client.tier().name() + client.index();
            bound.put(listener, FreePorts.next());
            advertised.put(listener, network.connect(client, broker, bound.get(listener)));
        }
        Joiner.MapJoiner listeners = Joiner.on(',').withKeyValueSeparator("://");

        Map<String, Object> settings = new TreeMap<>();
        settings.put("node.id", broker.index());
        settings.put("controller.quorum.voters", join(voter -> voter.index() + "@" + controllers.get(voter)));
        settings.put("listeners", listeners.join(bound));
        settings.put("advertised.listeners", listeners.join(advertised));
        settings.put(
                "listener.security.protocol.map",
                bound.keySet().stream().map(name -> name + ":PLAINTEXT").collect(joining(",")));
        settings.put("offsets.topic.replication.factor", brokers.size());
        settings.put("transaction.state.log.replication.factor", brokers.size());
        settings.put("transaction.state.log.min.isr", brokers.size() / 2 + 1);
        settings.put("min.insync.replicas", brokers.size() / 2 + 1);
        // Short enough that most faults outlast it, and so move the broker's partitions.
        settings.put("broker.session.timeout.ms", 3000);
        settings.put("broker.heartbeat.interval.ms", 500);
        settings.put("replica.lag.time.max.ms", 5000);
        settings.put("replica.socket.timeout.ms", 5000);
        settings.put("request.timeout.ms", 5000);
        // All the processes share a few cores.
        settings.put("num.network.threads", 1);
        settings.put("num.io.threads", 2);
        return settings;
    }

    private String join(Function<Node, Object> text) {
        return Joiner.on(',').join(brokers.stream().map(text).toList());
    }
}
