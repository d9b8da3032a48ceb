package io.sluice.cli.flags;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.tls.CertificateAuthority;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class SubstrateFlagsTest {
    @TempDir
    Path dir;

    @Test
    void aProviderNeedsANameAndAPort() {
        assertThatThrownBy(() -> apply("--credential-provider", "vault:443")).hasMessageContaining("name=host:port");
        assertThatThrownBy(() -> apply("--credential-provider", "k8s.io=vault")).hasMessageContaining("host:port");
    }

    @Test
    void aProviderCannotBeGivenTwice() {
        Path bundle = dir.resolve("bundle.pem");
        CertificateAuthority.create("root").credential().write(bundle);

        assertThatThrownBy(() -> apply(
                        "--credential-provider=k8s.io=localhost:1,k8s.io=localhost:2",
                        "--substrate-cert=" + bundle,
                        "--tls-ca=" + bundle))
                .hasMessageContaining("\"k8s.io\" is given twice");
    }

    @Test
    void insecureDoesNotExtendToSecrets() {
        assertThatThrownBy(() -> apply("--insecure", "--ate-api", "localhost:1"))
                .hasMessageContaining("mutual TLS needs");
    }

    @Test
    void certificatesWithoutAServerAreAnOversight() {
        assertThatThrownBy(() -> apply("--substrate-ca", "ca.pem")).hasMessageContaining("--credential-provider");
    }

    private static void apply(String... arguments) {
        SubstrateFlags substrate = new SubstrateFlags();
        TlsFlags tls = new TlsFlags();
        new CommandLine(CommandSpec.create())
                .addMixin("substrate", substrate)
                .addMixin("tls", tls)
                .registerConverter(HostAndPort.class, Values::hostAndPort)
                .parseArgs(arguments);
        substrate.applyTo(Credentials.builder(), tls, null);
    }
}
