package io.sluice.cli.dev;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.cli.CommandException;
import io.sluice.cli.client.Directory;
import io.sluice.cli.console.Console;
import io.sluice.cli.flags.GatewayFlags;
import io.sluice.cli.flags.IngressFlags;
import io.sluice.cli.role.AdminServer;
import io.sluice.cli.role.EdgeCommand;
import io.sluice.cli.role.EgressCommand;
import io.sluice.cli.role.IngressCommand;
import io.sluice.cli.role.Lifetime;
import io.sluice.cli.role.ResolverCommand;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.cli.status.Survey;
import io.sluice.edge.Edge;
import io.sluice.edge.EdgeConfig;
import io.sluice.embedded.EmbeddedBroker;
import io.sluice.embedded.EmbeddedRegistry;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.PolicyClient;
import io.sluice.pep.client.control.ControlServer;
import io.sluice.pep.egress.EgressConfig;
import io.sluice.pep.egress.EgressGateway;
import io.sluice.pep.egress.audit.AuditLog;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.pep.egress.intercept.Interceptor;
import io.sluice.pep.ingress.IngressConfig;
import io.sluice.pep.ingress.IngressGateway;
import io.sluice.pep.ingress.routing.ActorRouter;
import io.sluice.pep.ingress.routing.RoutingConfig;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.ResolverConfig;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Every part of Sluice, a broker and a registry, on loopback in this process. They talk as they would apart. */
public record DevStack(
        DevFolder folder,
        DevPki pki,
        KafkaSettings kafka,
        SampleOrigin origin,
        StandIns standIns,
        MeterRegistry meters) {
    private static final int ADMIN_PORT = 7700;
    private static final int ORIGIN_HTTPS_PORT = 7743;
    private static final int ORIGIN_HTTP_PORT = 7780;
    private static final int REGISTRY_PORT = 7781;
    private static final int KAFKA_PORT = 7792;
    // More than one, so that what is developed here does not come to depend on a total order.
    private static final int PARTITIONS = 2;
    private static final long MAX_AUDIT_BYTES = 16 << 20;
    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    private static final Duration READINESS_POLL = Duration.ofMillis(20);

    /** Returns once the stack is ready. Its parts belong to {@code lifetime}. */
    public static DevStack start(
            DevFolder folder, boolean randomPorts, GatewayFlags gateway, IngressFlags ingressFlags, Lifetime lifetime)
            throws IOException, InterruptedException {
        Ports ports = new Ports(randomPorts);
        lifetime.own(folder.claim());
        AdminServer admin = lifetime.own(new AdminServer(ports.at(ADMIN_PORT)));
        MeterRegistry meters = admin.meters();

        DevPki pki = new DevPki(folder);
        MutualTls tls = pki.tls(pki.stackCredential());
        GrpcTransport transport = GrpcTransport.secure(tls);
        SampleOrigin origin = lifetime.own(
                new SampleOrigin(ports.at(ORIGIN_HTTP_PORT), ports.at(ORIGIN_HTTPS_PORT), pki.originTls()));
        Files.writeString(folder.samplePolicy(), origin.policy());
        Interceptor interceptor = lifetime.own(Interceptor.of(pki.interception()));
        interceptor.bindTo(meters);
        AuditLog audit = lifetime.own(gateway.audit()
                .open(meters)
                .orElseGet(() -> AuditLog.rotating(folder.auditLog(), MAX_AUDIT_BYTES, meters)));
        Credentials credentials = lifetime.own(gateway.credentials(Files.createDirectories(folder.state("secrets")))
                .folderStandsIn()
                .build());
        EgressConfig egressConfig = gateway.applyTo(EgressConfig.of(ports.at(EgressCommand.PORT), tls)
                .withCredentials(credentials)
                .withAudit(audit)
                .withInterceptor(interceptor)
                // The stack's own CA too, which vouches for the sample origin.
                .withOriginTls(gateway.originTls(pki.authority().credential().chain()))
                .withHost(SampleOrigin.HOST, origin.httpAddress().getAddress())
                .withAllowedUpstream(origin.httpAddress())
                .withAllowedUpstream(origin.httpsAddress()));

        EmbeddedBroker broker = lifetime.own(
                EmbeddedBroker.start(folder.state("kafka"), ports.at(KAFKA_PORT).getPort(), Map.of()));
        EmbeddedRegistry registry = lifetime.own(EmbeddedRegistry.start(
                folder.state("registry"), ports.at(REGISTRY_PORT).getPort()));
        KafkaSettings kafka = KafkaSettings.of(Topics.DEFAULT, broker.bootstrapServers(), registry.url());
        TopicsCommand.create(kafka, PARTITIONS, (short) 1);

        Resolver resolver = lifetime.own(Resolver.start(
                new ResolverConfig(
                        kafka,
                        folder.state("resolver"),
                        ports.at(ResolverCommand.PORT),
                        null,
                        transport,
                        DevPki.clients(),
                        0),
                meters));
        lifetime.dependOn(resolver.terminated());
        Edge edge = lifetime.own(Edge.start(
                new EdgeConfig(
                        kafka,
                        folder.state("edge"),
                        ports.at(EdgeCommand.PORT),
                        transport,
                        DevPki.clients(),
                        DevPki.clients(),
                        DevPki.clients()),
                meters));
        lifetime.dependOn(edge.terminated());
        // The edge refuses streams until it is ready, and a refused client would back off.
        await(() -> resolver.isReady() && edge.isReady(), lifetime);

        PolicyClient policies = lifetime.own(PolicyClient.connect(
                gateway.applyTo(ClientConfig.of(List.of(local(edge.address())), transport)
                        .withRole("egress")),
                meters));
        EgressGateway egress = lifetime.own(EgressGateway.start(egressConfig, policies, meters));
        ControlServer control = lifetime.own(
                ControlServer.start(ports.at(EgressCommand.CONTROL_PORT), tls, DevPki.clients(), policies));

        StandIns standIns = new StandIns(kafka, PARTITIONS, local(resolver.address()), pki, lifetime);
        RoutingConfig routing = RoutingConfig.of(local(standIns.controlAddress()), transport)
                .withEdges(ClientConfig.of(List.of(local(edge.address())), transport)
                        .withRole("ingress"));
        IngressConfig ingressConfig = IngressConfig.of(
                        ports.at(IngressCommand.PORT),
                        ports.at(IngressCommand.CONNECT_PORT),
                        tls,
                        DevPki.clients(),
                        tls)
                .withWorkerPort(standIns.workerPort());
        ActorRouter router = lifetime.own(ActorRouter.start(ingressFlags.applyTo(routing), meters));
        IngressGateway ingress =
                lifetime.own(IngressGateway.start(ingressFlags.applyTo(ingressConfig), router, meters));

        BooleanSupplier ready = () -> resolver.isReady() && edge.isReady() && policies.isReady();
        await(ready, lifetime);
        admin.readyWhen(ready);
        admin.serveOtherPaths(lifetime.own(new Console(
                lifetime.own(new Survey(
                        List.of(local(resolver.address())),
                        List.of(local(edge.address())),
                        kafka,
                        transport,
                        Survey.PATIENCE)),
                lifetime.own(new Directory(local(resolver.address()), transport, Survey.PATIENCE)),
                List.of())));

        lifetime.own(folder.announce(new TreeMap<>(Map.of(
                "kafka", HostAndPort.fromString(broker.bootstrapServers()),
                "registry", local(registry.address()),
                "resolver", local(resolver.address()),
                "edge", local(edge.address()),
                "egress", local(egress.address()),
                "ingress", local(ingress.address()),
                "ingress-connect", local(ingress.connectAddress()),
                "control", local(control.address()),
                "console", local(admin.address()),
                "admin", local(admin.address())))));
        return new DevStack(folder, pki, kafka, origin, standIns, meters);
    }

    private static HostAndPort local(InetSocketAddress address) {
        return HostAndPort.fromParts("localhost", address.getPort());
    }

    private static void await(BooleanSupplier ready, Lifetime lifetime) throws InterruptedException {
        Instant deadline = Instant.now().plus(START_LIMIT);
        while (!ready.getAsBoolean()) {
            if (lifetime.ended().isDone() || Instant.now().isAfter(deadline)) {
                // Throws the cause, if a part has failed.
                lifetime.ended().getNow(null);
                throw CommandException.unreachable("the dev stack did not become ready");
            }
            Thread.sleep(READINESS_POLL.toMillis());
        }
    }

    private record Ports(boolean random) {
        InetSocketAddress at(int usual) {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), random ? 0 : usual);
        }
    }
}
