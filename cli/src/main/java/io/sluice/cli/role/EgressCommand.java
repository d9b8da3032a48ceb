package io.sluice.cli.role;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.cli.flags.ActorCertificateFlags;
import io.sluice.cli.flags.EdgeFlags;
import io.sluice.cli.flags.GatewayFlags;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.PolicyClient;
import io.sluice.pep.egress.EgressConfig;
import io.sluice.pep.egress.EgressGateway;
import io.sluice.tls.MutualTls;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice egress}. */
@Command(
        name = "egress",
        description = "Enforces Actors' policies on their tunnels, on port 7703. Actors always need mutual TLS.",
        footer = {
            "%nExample:",
            "  sluice egress --edge edge:7702 --tls-cert egress.pem --tls-ca ca.pem --actor-ca actors.pem"
        })
public final class EgressCommand extends RoleCommand {
    public static final int PORT = 7703;

    @Mixin
    private EdgeFlags edges = new EdgeFlags();

    @Option(
            names = "--actor-ca",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_ACTOR_CA}",
            description = "PEM roots that verify Actors (default: --tls-ca).")
    private @Nullable Path actorRoots;

    @Option(
            names = "--client-cert",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_CLIENT_CERT}",
            description = "The PEM bundle to present to edges (default: --tls-cert).")
    private @Nullable Path clientCredential;

    @Mixin
    private ActorCertificateFlags certificates = new ActorCertificateFlags();

    @Mixin
    private GatewayFlags gateway = new GatewayFlags();

    public EgressCommand() {
        super(PORT);
    }

    @Override
    Started start(InetSocketAddress listen, MeterRegistry meters, Lifetime lifetime) {
        MutualTls actorTls = MutualTls.load(tls.credential(), actorRoots == null ? tls.roots() : actorRoots);
        EgressConfig config =
                gateway.applyTo(EgressConfig.of(listen, actorTls).withActorCertificates(certificates.format()));
        PolicyClient policies = lifetime.own(PolicyClient.connect(
                gateway.applyTo(ClientConfig.of(edges.edges(), tls.transport(clientCredential))), meters));
        EgressGateway egress = lifetime.own(EgressGateway.start(config, policies, meters));
        return new Started(egress.address(), policies::isReady);
    }
}
