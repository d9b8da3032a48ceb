package io.sluice.harness;

import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import java.time.Duration;
import java.util.List;

/** One root for the servers and clients that a test runs in its own JVM. */
public final class TestRoot {
    public static final CertificateAuthority CA = CertificateAuthority.create("test root");

    private TestRoot() {}

    /** A new credential with this ID, which also names loopback. */
    public static MutualTls tls(String spiffeId) {
        return MutualTls.of(
                CA.issueService(spiffeId, List.of("localhost", "127.0.0.1"), Duration.ofHours(1)),
                CA.credential().chain());
    }
}
