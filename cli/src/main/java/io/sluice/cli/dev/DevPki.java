package io.sluice.cli.dev;

import io.sluice.tls.AllowList;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import io.sluice.tls.Pem;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;

/** A dev stack's CA and client credential, made on its first start and kept in its folder. */
public final class DevPki {
    /** The identity of the stack's own servers, which call one another. */
    public static final String STACK_ID = "spiffe://sluice.test/stack";

    /** The identity in {@link DevFolder#clientCredential}. */
    public static final String CLIENT_ID = "spiffe://sluice.test/client";

    private static final Duration LIFETIME = Duration.ofDays(3650);

    private final CertificateAuthority authority;

    public DevPki(DevFolder folder) {
        if (!Files.exists(folder.authority())) {
            Credential created = CertificateAuthority.create("Sluice dev CA").credential();
            created.write(folder.authority());
        }
        authority = CertificateAuthority.of(Credential.read(folder.authority()));
        // Both follow from the CA, so deleting its key is enough to start afresh.
        Pem.writeCertificates(folder.roots(), authority.credential().chain());
        if (!Files.exists(folder.clientCredential()) || !issued(Credential.read(folder.clientCredential()))) {
            authority.issueService(CLIENT_ID, List.of(), LIFETIME).write(folder.clientCredential());
        }
    }

    public CertificateAuthority authority() {
        return authority;
    }

    /** A new certificate for servers on loopback. */
    public Credential stackCredential() {
        return authority.issueService(STACK_ID, List.of("localhost", "127.0.0.1", "::1"), LIFETIME);
    }

    public MutualTls originTls() {
        return tls(authority.issue(
                spec -> spec.host(SampleOrigin.HOST).serverOnly().validFor(LIFETIME)));
    }

    /** Presents {@code credential}, and trusts this CA. */
    public MutualTls tls(Credential credential) {
        return MutualTls.of(credential, authority.credential().chain());
    }

    static AllowList clients() {
        return AllowList.of(List.of(STACK_ID, CLIENT_ID));
    }

    private boolean issued(Credential credential) {
        try {
            credential.leaf().verify(authority.credential().leaf().getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
