package io.sluice.cli.flags;

import com.google.common.net.HostAndPort;
import io.sluice.tls.MutualTls;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where Substrate's control plane is, and the certificates with which a gateway calls Substrate's services. */
public final class AteApiFlags {
    @Option(
            names = "--ate-api",
            paramLabel = "HOST:PORT",
            defaultValue = "${env:SLUICE_ATE_API}",
            description = "The ate-api that resumes Actors and mints their JWTs, usually api.ate-system.svc:443.")
    private @Nullable HostAndPort address;

    @Option(
            names = "--substrate-cert",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_SUBSTRATE_CERT}",
            description = "The PEM bundle to present to Substrate's services (default: --client-cert, or --tls-cert).")
    private @Nullable Path credential;

    @Option(
            names = "--substrate-ca",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_SUBSTRATE_CA}",
            description = "PEM roots that verify Substrate's services (default: --tls-ca).")
    private @Nullable Path roots;

    public @Nullable HostAndPort address() {
        return address;
    }

    /** Mutual TLS even with {@code --insecure}. {@code otherRoots} are for a service with a CA of its own. */
    public MutualTls tls(TlsFlags tls, @Nullable Path clientCredential, @Nullable Path otherRoots) {
        Path presented = credential == null ? clientCredential : credential;
        Path trusted = otherRoots == null ? roots : otherRoots;
        return MutualTls.load(
                presented == null ? tls.credential() : presented, trusted == null ? tls.roots() : trusted);
    }

    boolean hasCertificates() {
        return credential != null || roots != null;
    }
}
