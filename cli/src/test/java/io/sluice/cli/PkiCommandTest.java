package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tls.Credential;
import io.sluice.tls.Pem;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PkiCommandTest {
    private final StringWriter printed = new StringWriter();

    @TempDir
    Path dir;

    @Test
    void aSecondRunIssuesFromTheSameCa() throws Exception {
        assertThat(pki("edge-0")).isZero();
        X509Certificate root = Pem.readCertificates(dir.resolve("pki/ca.pem")).getFirst();
        assertThat(pki("egress")).isZero();

        X509Certificate leaf =
                Credential.read(dir.resolve("pki/services/egress.pem")).leaf();
        leaf.verify(root.getPublicKey());
        assertThat(leaf.getSubjectAlternativeNames().stream().map(name -> String.valueOf(name.get(1))))
                .contains("spiffe://sluice.test/egress", "egress", "localhost");
    }

    @Test
    void aBadNameWritesNothing() {
        assertThat(pki("../ca-key")).isEqualTo(2);
        assertThat(printed.toString()).contains("must be a lowercase DNS label");
        assertThat(dir).isEmptyDirectory();
    }

    private int pki(String name) {
        PrintWriter writer = new PrintWriter(printed, true);
        return Main.commandLine().setOut(writer).setErr(writer).execute("pki", "--dir=" + dir, name);
    }
}
