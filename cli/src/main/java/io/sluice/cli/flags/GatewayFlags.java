package io.sluice.cli.flags;

import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.egress.EgressConfig;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.pep.egress.intercept.OriginTls;
import io.sluice.tls.Pem;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How an egress gateway behaves, alone or in {@code dev}. */
public final class GatewayFlags {
    @Option(
            names = "--hosts",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_HOSTS}",
            description = "A hosts file that is consulted before DNS.")
    private @Nullable Path hostsFile;

    @Option(
            names = "--allow-upstream",
            paramLabel = "CIDR",
            split = ",",
            defaultValue = "${env:SLUICE_ALLOW_UPSTREAM}",
            description = "An exception to the refusal of loopback and link-local origins. May be repeated.")
    private List<String> allowedUpstreams = new ArrayList<>();

    @Option(
            names = "--upstream-ca",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_UPSTREAM_CA}",
            description = "PEM roots that verify the origins of https rules, beside the JDK's own.")
    private @Nullable Path upstreamRoots;

    @Mixin
    private AuditFlag audit = new AuditFlag();

    @Option(
            names = "--max-staleness",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_MAX_STALENESS}",
            description = "Refuse requests and close tunnels when the view may be older than this (default: 60s).")
    private @Nullable Duration maxStaleness;

    @Option(
            names = "--grant-wait",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_GRANT_WAIT}",
            description = "How long a request with no policy waits for one to arrive (default: 1s).")
    private @Nullable Duration grantWait;

    @Option(
            names = "--max-actors",
            paramLabel = "N",
            defaultValue = "${env:SLUICE_MAX_ACTORS}",
            description = "How many Actors' policies to hold at once (default: 100000).")
    private @Nullable Integer maxActors;

    @Option(
            names = "--max-policy-mib",
            paramLabel = "N",
            defaultValue = "${env:SLUICE_MAX_POLICY_MIB}",
            description = "How many MiB of encoded policies to hold at once (default: 64).")
    private @Nullable Integer maxPolicyMib;

    @Option(
            names = "--max-tunnels",
            paramLabel = "N",
            defaultValue = "${env:SLUICE_MAX_TUNNELS}",
            description = "How many tunnels may be open at once (default: 20000).")
    private @Nullable Integer maxTunnels;

    @Option(
            names = "--max-tunnels-per-actor",
            paramLabel = "N",
            defaultValue = "${env:SLUICE_MAX_TUNNELS_PER_ACTOR}",
            description = "How many tunnels one Actor may have open at once (default: 2000).")
    private @Nullable Integer maxTunnelsPerActor;

    @Option(
            names = "--max-handshakes",
            paramLabel = "N",
            defaultValue = "${env:SLUICE_MAX_HANDSHAKES}",
            description = "How many TLS handshakes may be pending before the oldest is dropped (default: 4000).")
    private @Nullable Integer maxHandshakes;

    @Option(
            names = "--secrets-dir",
            paramLabel = "DIR",
            defaultValue = "${env:SLUICE_SECRETS_DIR}",
            description =
                    "Serve ate-secret://file/ATESPACE/NAME from DIR/ATESPACE/NAME (default in dev: its secrets/).")
    private @Nullable Path secretsDir;

    /** Has the folder of secrets, if there is one: the flag's, or else {@code usualFolder}. */
    public Credentials.Builder credentials(@Nullable Path usualFolder) {
        Path folder = secretsDir == null ? usualFolder : secretsDir;
        return folder == null ? Credentials.builder() : Credentials.builder().folder(folder);
    }

    public AuditFlag audit() {
        return audit;
    }

    /** Trusts the JDK's roots, those of {@code --upstream-ca}, and {@code moreRoots}. */
    public OriginTls originTls(List<X509Certificate> moreRoots) {
        List<X509Certificate> roots = new ArrayList<>(moreRoots);
        if (upstreamRoots != null) {
            roots.addAll(Pem.readCertificates(upstreamRoots));
        }
        return OriginTls.trusting(roots);
    }

    public ClientConfig applyTo(ClientConfig defaults) {
        ClientConfig config = maxStaleness == null ? defaults : defaults.withMaxStaleness(maxStaleness);
        config = grantWait == null ? config : config.withGrantWait(grantWait);
        config = maxPolicyMib == null ? config : config.withMaxBytes((long) maxPolicyMib << 20);
        return maxActors == null ? config : config.withMaxEntries(maxActors);
    }

    public EgressConfig applyTo(EgressConfig defaults) {
        EgressConfig config = hostsFile == null ? defaults : defaults.withHostsFile(hostsFile);
        for (String cidr : allowedUpstreams) {
            config = config.withAllowedUpstream(cidr);
        }
        config = maxTunnels == null ? config : config.withMaxTunnels(maxTunnels);
        config = maxTunnelsPerActor == null ? config : config.withMaxTunnelsPerActor(maxTunnelsPerActor);
        return maxHandshakes == null ? config : config.withMaxHandshakes(maxHandshakes);
    }
}
