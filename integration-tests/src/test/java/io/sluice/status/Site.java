package io.sluice.status;

import static io.sluice.harness.Pipeline.addressOf;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.cli.role.Lifetime;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.edge.Edge;
import io.sluice.edge.EdgeConfig;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Link;
import io.sluice.harness.Outcome;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.ResolverConfig;
import io.sluice.testing.TestKafka;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Two resolvers and two edges in this process, with the network between them and Kafka in the test's hands. */
final class Site implements AutoCloseable {
    static final int PARTITIONS = 2;
    static final GrpcTransport TRANSPORT = GrpcTransport.insecure();

    private final TestKafka broker = TestKafka.shared();
    private final Topics topics = new Topics(broker.newPrefix());

    final Lifetime lifetime = new Lifetime();
    final KafkaSettings kafka = KafkaSettings.of(topics, broker.bootstrapServers(), broker.registryUrl());
    /** How the resolvers, and the command, reach Kafka. */
    final Link toKafka;
    /** How the second edge does. */
    final Link edgeToKafka;
    /** How the first resolver reaches the second. */
    final Link toPeer;

    final List<Resolver> resolvers;
    final List<Edge> edges;

    Site(Path dir) throws IOException {
        TopicsCommand.create(kafka, PARTITIONS, null);
        toKafka = lifetime.own(Link.toKafka(HostAndPort.fromString(broker.bootstrapServers())));
        edgeToKafka = lifetime.own(Link.toKafka(HostAndPort.fromString(broker.bootstrapServers())));
        HostAndPort peer = FreePorts.next();
        toPeer = lifetime.own(new Link(peer));
        resolvers = List.of(
                resolver(dir.resolve("resolver-1"), 0, null),
                resolver(dir.resolve("resolver-2"), peer.getPort(), toPeer.address()));
        edges = List.of(edge(dir.resolve("edge-1"), kafka), edge(dir.resolve("edge-2"), through(edgeToKafka)));
    }

    HostAndPort resolver(int index) {
        return addressOf(resolvers.get(index).address());
    }

    HostAndPort edge(int index) {
        return addressOf(edges.get(index).address());
    }

    Outcome status(String... arguments) {
        List<String> all = new ArrayList<>(List.of(
                "status",
                "--insecure",
                "--prefix=" + topics.prefix(),
                "--bootstrap=" + toKafka.address(),
                "--resolver=" + resolver(0),
                "--edge=" + edge(0) + "," + edge(1),
                "--timeout=1500ms",
                "--stalled-after=2s"));
        all.addAll(List.of(arguments));
        return Outcome.of(all);
    }

    @Override
    public void close() {
        toKafka.heal();
        edgeToKafka.heal();
        lifetime.close();
    }

    private KafkaSettings through(Link link) {
        return KafkaSettings.of(topics, link.address().toString(), broker.registryUrl());
    }

    private Resolver resolver(Path dir, int port, HostAndPort advertised) {
        return lifetime.own(Resolver.start(
                new ResolverConfig(through(toKafka), dir, at(port), advertised, TRANSPORT, AllowList.ANYONE, 0),
                new SimpleMeterRegistry()));
    }

    private Edge edge(Path dir, KafkaSettings settings) {
        return lifetime.own(Edge.start(
                new EdgeConfig(settings, dir, at(0), TRANSPORT, AllowList.ANYONE, AllowList.ANYONE, AllowList.ANYONE),
                new SimpleMeterRegistry()));
    }

    private static InetSocketAddress at(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
