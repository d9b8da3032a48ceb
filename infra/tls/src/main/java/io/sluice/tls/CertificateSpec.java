package io.sluice.tls;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.util.IPAddress;

/** What a certificate is to say. It starts as a nameless leaf, good for an hour as a client and as a server. */
public final class CertificateSpec {
    // As Substrate's signer does, so that a peer whose clock is behind accepts a new certificate.
    private static final Duration BACKDATING = Duration.ofMinutes(5);

    final List<GeneralName> names = new ArrayList<>();
    final List<Extension> extensions = new ArrayList<>();
    List<KeyPurposeId> purposes = List.of(KeyPurposeId.id_kp_clientAuth, KeyPurposeId.id_kp_serverAuth);
    Instant notBefore = Instant.now().minus(BACKDATING);
    Instant notAfter = Instant.now().plus(Duration.ofHours(1));
    String commonName = "";
    boolean authority;

    CertificateSpec() {}

    public CertificateSpec uri(String uri) {
        names.add(new GeneralName(GeneralName.uniformResourceIdentifier, uri));
        return this;
    }

    /** Adds a DNS name or an IP address. */
    public CertificateSpec host(String host) {
        names.add(new GeneralName(IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host));
        return this;
    }

    /** Adds a non-critical extension whose OCTET STRING holds {@code content}. */
    public CertificateSpec extension(String oid, byte[] content) {
        extensions.add(new Extension(new ASN1ObjectIdentifier(oid), false, content));
        return this;
    }

    public CertificateSpec serverOnly() {
        purposes = List.of(KeyPurposeId.id_kp_serverAuth);
        return this;
    }

    public CertificateSpec validFor(Duration ttl) {
        notAfter = Instant.now().plus(ttl);
        return this;
    }

    public CertificateSpec validBetween(Instant from, Instant until) {
        notBefore = from;
        notAfter = until;
        return this;
    }

    /** Makes it a CA with the given name. */
    public CertificateSpec authority(String name) {
        commonName = name;
        authority = true;
        return this;
    }
}
