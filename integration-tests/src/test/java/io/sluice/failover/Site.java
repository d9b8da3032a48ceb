package io.sluice.failover;

import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.edge.Edge;
import io.sluice.edge.EdgeConfig;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Link;
import io.sluice.pep.client.ClientConfig;
import io.sluice.testing.TestKafka;
import io.sluice.tls.AllowList;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;

/** One effective topic with real edges and policy clients on it, in this process and over mutual TLS. */
final class Site implements AutoCloseable {
    static final CertificateAuthority CA = CertificateAuthority.create("test");
    static final MutualTls TLS = MutualTls.of(
            CA.issueService("spiffe://test/site", List.of("localhost", "127.0.0.1"), Duration.ofHours(1)),
            CA.credential().chain());

    /** A staleness bound that a healthy system keeps on a busy machine. */
    static final Duration BOUND = Duration.ofSeconds(5);

    private final TestKafka broker = TestKafka.shared();
    private final Topics topics = new Topics(broker.newPrefix());
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final Path dir;

    final Feed feed = own(new Feed(kafkaAt(broker.bootstrapServers())));

    /** An edge and its meters. */
    record Replica(Edge edge, HostAndPort address, MeterRegistry meters) {
        double gauge(String name) {
            return meters.get("sluice.edge." + name).gauge().value();
        }
    }

    Site(Path dir) {
        this.dir = dir.resolve(topics.prefix());
    }

    static void until(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(25))
                .until(condition);
    }

    <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    Link linkToKafka() {
        return own(Link.toKafka(HostAndPort.fromString(broker.bootstrapServers())));
    }

    Replica edge() {
        return edge(FreePorts.next());
    }

    /** An edge that was at this address before resumes from its store. */
    Replica edge(HostAndPort address) {
        return edge(address, broker.bootstrapServers());
    }

    Replica edgeBehind(Link kafka) {
        return edge(FreePorts.next(), kafka.address().toString());
    }

    Gateway gateway(UnaryOperator<ClientConfig> settings, HostAndPort... edges) {
        Gateway gateway = own(new Gateway(settings.apply(ClientConfig.of(List.of(edges), GrpcTransport.secure(TLS)))));
        until(gateway.policies::isReady);
        return gateway;
    }

    Gateway gateway(HostAndPort... edges) {
        return gateway(UnaryOperator.identity(), edges);
    }

    Gateway impatientGateway(HostAndPort edge) {
        return gateway(config -> config.withMaxStaleness(BOUND), edge);
    }

    @Override
    public void close() throws Exception {
        while (!parts.isEmpty()) {
            parts.pop().close();
        }
    }

    private Replica edge(HostAndPort address, String bootstrap) {
        MeterRegistry meters = new SimpleMeterRegistry();
        AllowList clients = AllowList.of(List.of("spiffe://test/site"));
        EdgeConfig config = new EdgeConfig(
                kafkaAt(bootstrap),
                dir.resolve("edge-" + address.getPort()),
                new InetSocketAddress(address.getHost(), address.getPort()),
                GrpcTransport.secure(TLS),
                clients,
                clients);
        Edge edge = own(Edge.start(config, meters));
        until(edge::isReady);
        return new Replica(edge, address, meters);
    }

    private KafkaSettings kafkaAt(String bootstrap) {
        return KafkaSettings.of(topics, bootstrap, broker.registryUrl());
    }
}
