package io.sluice.bench.edge;

import io.grpc.Metadata;
import io.grpc.netty.GrpcSslContexts;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.handler.ssl.SslContext;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.PolicyClient;
import io.sluice.tls.Credential;
import io.sluice.topics.KafkaSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A broker whose effective topic is written directly, and what it takes to start edges on it and to reach them. */
final class EdgeStack {
    private static final Duration LONGEST_CATCH_UP = Duration.ofMinutes(10);

    private final Path dir;
    private final Deployment deployment;
    private final EffectiveFeed feed;
    private final SslContext tls;

    EdgeStack(Path dir, KafkaSettings kafka, Lifetime lifetime) throws Exception {
        this.dir = dir;
        deployment = lifetime.own(new Deployment(dir, kafka, EffectiveFeed.PARTITIONS, ""));
        feed = lifetime.own(new EffectiveFeed(kafka));
        // BoringSSL, so that the load leaves most of the machine to the server.
        Credential client = Credential.read(new DevFolder(dir).clientCredential());
        tls = GrpcSslContexts.configure(deployment.pki().tls(client).clientContext())
                .build();
    }

    Path dir() {
        return dir;
    }

    EffectiveFeed feed() {
        return feed;
    }

    /** Starts an edge on an empty disk, and returns once it is ready. */
    Role startEdge() {
        Role edge = deployment.startEdge();
        edge.program().awaitUntil(edge.admin()::isReady, LONGEST_CATCH_UP);
        return edge;
    }

    XdsServer server(Role edge) {
        return new XdsServer(
                edge.address(), ResourceTypes.POLICY, "bench", edge.program().handle(), feed::put);
    }

    Subscriber connect(XdsServer server, Metadata headers) {
        return new Subscriber(server, tls, headers);
    }

    /** The client that gateways use, with its default limits. */
    PolicyClient client(Role edge) {
        PolicyClient client = PolicyClient.connect(
                ClientConfig.of(List.of(edge.address()), deployment.transport()), new SimpleMeterRegistry());
        edge.program().awaitUntil(client::isReady);
        return client;
    }
}
