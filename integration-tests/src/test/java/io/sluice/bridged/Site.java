package io.sluice.bridged;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.bridge.Bridge;
import io.sluice.bridge.BridgeConfig;
import io.sluice.bridge.postgres.DatabaseUrl;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.edge.Edge;
import io.sluice.edge.EdgeConfig;
import io.sluice.harness.FreePorts;
import io.sluice.harness.HoldingOrigin;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.PolicyClient;
import io.sluice.pep.egress.EgressConfig;
import io.sluice.pep.egress.EgressGateway;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.ResolverConfig;
import io.sluice.testing.TestKafka;
import io.sluice.testing.TestPostgres;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.AllowList;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/** A database, and in this process the roles that a bridge feeds. To commands it looks like a dev stack. */
final class Site implements AutoCloseable {
    static final int PARTITIONS = 2;

    private final Lifetime lifetime = new Lifetime();
    private final DevFolder folder;
    private final DevPki pki;
    private final MutualTls tls;
    private final HostAndPort resolver = FreePorts.next();

    final String database;
    final KafkaSettings kafka;
    final GrpcTransport transport;
    final HostAndPort edge = FreePorts.next();
    final HoldingOrigin origin = lifetime.own(new HoldingOrigin());

    Site(Path dir) throws IOException, SQLException {
        TestKafka broker = TestKafka.shared();
        kafka = KafkaSettings.of(new Topics(broker.newPrefix()), broker.bootstrapServers(), broker.registryUrl());
        TopicsCommand.create(kafka, PARTITIONS, null);
        folder = new DevFolder(dir);
        pki = new DevPki(folder);
        tls = pki.tls(pki.stackCredential());
        transport = GrpcTransport.secure(tls);
        AllowList clients = AllowList.of(List.of(DevPki.STACK_ID, DevPki.CLIENT_ID));

        Resolver resolving = lifetime.own(Resolver.start(
                new ResolverConfig(kafka, dir.resolve("resolver"), at(resolver), null, transport, clients, 0),
                new SimpleMeterRegistry()));
        Edge serving = lifetime.own(Edge.start(
                new EdgeConfig(kafka, dir.resolve("edge"), at(edge), transport, clients, clients),
                new SimpleMeterRegistry()));
        database = TestPostgres.shared().newDatabase();
        soon().until(() -> resolving.isReady() && serving.isReady());

        Map<String, String> endpoints = Map.of(
                "kafka", broker.bootstrapServers(),
                "registry", broker.registryUrl().replace("http://", ""),
                "resolver", resolver.toString());
        new ObjectMapper().writeValue(dir.resolve("endpoints.json").toFile(), endpoints);
    }

    static ConditionFactory soon() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(30));
    }

    /** A bridge in this process that reaches the database at {@code url}, once it has caught up. */
    Bridge bridge(String url, boolean resnapshot) {
        return bridge(url, resnapshot, new SimpleMeterRegistry());
    }

    Bridge bridge(String url, boolean resnapshot, MeterRegistry meters) {
        BridgeConfig config = new BridgeConfig(
                DatabaseUrl.parse(url),
                BridgeConfig.DEFAULT_SCHEMA,
                BridgeConfig.DEFAULT_SOURCE,
                null,
                kafka,
                List.of(resolver),
                transport,
                resnapshot);
        Bridge bridge = lifetime.own(Bridge.start(config, meters));
        soon().failFast(() -> bridge.terminated().getNow(null)).until(() -> bridge.isActive() && bridge.isReady());
        return bridge;
    }

    Bridge bridge() {
        return bridge(database, false);
    }

    /** {@code sluice bridge} as a process, which finds the rest through SLUICE_DIR. */
    Program bridgeProcess(HostAndPort admin) {
        ProcessBuilder builder = Program.sluice(
                Program.QUICK_START, List.of("bridge", "--database=" + database, prefixFlag(), "--admin=" + admin));
        builder.environment().put("SLUICE_DIR", folder.root().toString());
        return lifetime.own(new Program(builder, folder.root().resolve("bridge.log")));
    }

    /** Runs {@code sluice bridge} to its end. */
    Outcome command(String url, String... flags) {
        List<String> arguments =
                new ArrayList<>(List.of("bridge", "--database=" + url, prefixFlag(), "--dir=" + folder.root()));
        arguments.addAll(List.of(flags));
        return Outcome.of(arguments);
    }

    HostAndPort gateway(Duration maxStaleness) throws IOException {
        PolicyClient policies = lifetime.own(PolicyClient.connect(
                ClientConfig.of(List.of(edge), transport)
                        .withMaxStaleness(maxStaleness)
                        .withGrantWait(Duration.ZERO),
                new SimpleMeterRegistry()));
        HostAndPort address = FreePorts.next();
        EgressConfig config = EgressConfig.of(at(address), tls)
                .withHost(HoldingOrigin.HOST, InetAddress.getLoopbackAddress())
                .withAllowedUpstream(at(origin.address()));
        lifetime.own(EgressGateway.start(config, policies, new SimpleMeterRegistry()));
        return address;
    }

    /** Opens a tunnel that stays open until it is cut. */
    Download hold(HostAndPort gateway, ActorIdentity actor) throws IOException {
        MutualTls identity = pki.tls(pki.authority().issueActor(actor, ActorCertificates.DEFAULT, Duration.ofHours(1)));
        Socket tunnel = new ActorClient(gateway, identity).get(origin.address(), false, "/");
        tunnel.setSoTimeout(0);
        return new Download(tunnel);
    }

    @Override
    public void close() {
        lifetime.close();
    }

    private String prefixFlag() {
        return "--prefix=" + kafka.topics().prefix();
    }

    private static InetSocketAddress at(HostAndPort address) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort());
    }
}
