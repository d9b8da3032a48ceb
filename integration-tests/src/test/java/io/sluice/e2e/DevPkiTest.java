package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.Pem;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevPkiTest {
    @Test
    void aFolderWithoutAnInterceptionCaGainsOneAndKeepsIt(@TempDir Path dir) {
        DevFolder older = new DevFolder(dir);
        Credential identity = CertificateAuthority.create("older").credential();
        identity.write(older.authority());

        DevPki upgraded = new DevPki(older);
        DevPki restarted = new DevPki(older);

        assertThat(Pem.readCertificates(older.roots())).isEqualTo(identity.chain());
        assertThat(Pem.readCertificates(older.interceptionRoot()))
                .isEqualTo(upgraded.interception().credential().chain())
                .isEqualTo(restarted.interception().credential().chain());
    }
}
