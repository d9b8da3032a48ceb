package io.sluice.cli.role;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a role's admin port is. */
final class AdminFlag {
    @Option(
            names = "--admin",
            paramLabel = "HOST:PORT",
            defaultValue = "${env:SLUICE_ADMIN}",
            description = "Where to serve /metrics, /healthz and /readyz (default: loopback, on port"
                    + " 7711 for a resolver, 7712 edge, 7713 egress, 7714 ingress, 7715 bridge).")
    private @Nullable InetSocketAddress address;

    AdminServer open(int defaultPort) throws IOException {
        return new AdminServer(Objects.requireNonNullElse(
                address, new InetSocketAddress(InetAddress.getLoopbackAddress(), defaultPort)));
    }
}
