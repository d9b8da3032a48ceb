package io.sluice.cli.role;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.cli.CommandException;
import io.sluice.cli.flags.ActorCertificateFlags;
import io.sluice.cli.flags.AuditFlag;
import io.sluice.cli.flags.EdgeFlags;
import io.sluice.cli.flags.GatewayFlags;
import io.sluice.cli.flags.SubstrateFlags;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.PolicyClient;
import io.sluice.pep.client.control.ControlServer;
import io.sluice.pep.egress.EgressConfig;
import io.sluice.pep.egress.EgressGateway;
import io.sluice.pep.egress.audit.AuditLog;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.pep.egress.intercept.Interceptor;
import io.sluice.tls.AllowList;
import io.sluice.tls.MutualTls;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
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
    public static final int CONTROL_PORT = 7723;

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

    @Option(
            names = "--intercept-ca",
            paramLabel = "BUNDLE",
            defaultValue = "${env:SLUICE_INTERCEPT_CA}",
            description = "The PEM key and certificate of a CA that Actors trust. Without it, https rules deny.")
    private @Nullable Path interceptionCa;

    @Option(
            names = "--drain-timeout",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_DRAIN_TIMEOUT:-25s}",
            description = "How long open tunnels may go on after SIGTERM (default: 25s).")
    private Duration drainTimeout = Duration.ZERO;

    @Option(
            names = "--allow-client",
            paramLabel = "SPIFFE_ID",
            split = ",",
            defaultValue = "${env:SLUICE_ALLOW_CLIENT}",
            description = "An operator who may `sluice hold` this gateway. With none, the control port stays closed.")
    private List<String> operators = new ArrayList<>();

    @Option(
            names = "--control",
            paramLabel = "HOST:PORT",
            defaultValue = "${env:SLUICE_CONTROL}",
            description = "Where to take holds, always over mutual TLS (default: the host of --listen, on port 7723).")
    private @Nullable InetSocketAddress control;

    @Mixin
    private ActorCertificateFlags certificates = new ActorCertificateFlags();

    @Mixin
    private GatewayFlags gateway = new GatewayFlags();

    @Mixin
    private SubstrateFlags substrate = new SubstrateFlags();

    public EgressCommand() {
        super(PORT);
    }

    @Override
    Started start(InetSocketAddress listen, MeterRegistry meters, Lifetime lifetime) {
        if (control != null && operators.isEmpty()) {
            throw CommandException.badInput("list the SPIFFE IDs that may use --control with --allow-client");
        }
        MutualTls actorTls = MutualTls.load(tls.credential(), actorRoots == null ? tls.roots() : actorRoots);
        EgressConfig config =
                gateway.applyTo(EgressConfig.of(listen, actorTls).withActorCertificates(certificates.format()));
        AuditLog audit = lifetime.own(gateway.audit().open(meters).orElseGet(() -> AuditFlag.standardOutput(meters)));
        config =
                withInterception(config.withAudit(audit).withOriginTls(gateway.originTls(List.of())), meters, lifetime);
        Credentials credentials = lifetime.own(substrate
                .applyTo(gateway.credentials(null), tls, clientCredential)
                .trustDomain(certificates.format().trustDomain())
                .build());
        PolicyClient policies = lifetime.own(PolicyClient.connect(
                gateway.applyTo(ClientConfig.of(edges.edges(), tls.transport(clientCredential))), meters));
        if (!operators.isEmpty()) {
            lifetime.own(ControlServer.start(
                    control == null ? new InetSocketAddress(listen.getAddress(), CONTROL_PORT) : control,
                    MutualTls.load(tls.credential(), tls.roots()),
                    AllowList.of(operators),
                    policies));
        }
        EgressGateway egress = lifetime.own(EgressGateway.start(config.withCredentials(credentials), policies, meters));
        // Owned last and so closed first: the policy client goes on revoking, and the admin port on answering.
        lifetime.own(() -> drain(egress));
        return new Started(egress.address(), () -> egress.isReady() && policies.isReady());
    }

    private EgressConfig withInterception(EgressConfig config, MeterRegistry meters, Lifetime lifetime) {
        if (interceptionCa == null) {
            return config;
        }
        Interceptor interceptor = lifetime.own(Interceptor.load(interceptionCa));
        interceptor.bindTo(meters);
        return config.withInterceptor(interceptor);
    }

    private void drain(EgressGateway egress) {
        LoggerFactory.getLogger(getClass()).info("Draining tunnels for at most {} ms", drainTimeout.toMillis());
        egress.drain(drainTimeout);
    }
}
