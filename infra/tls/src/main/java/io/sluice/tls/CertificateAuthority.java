package io.sluice.tls;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.function.Consumer;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Issues certificates for ECDSA P-256 keys. Safe to share between threads. */
public final class CertificateAuthority {
    private static final Duration ROOT_LIFETIME = Duration.ofDays(3650);
    private static final int SERIAL_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Credential credential;

    private CertificateAuthority(Credential credential) {
        this.credential = credential;
    }

    /** A new root with a P-256 key. */
    public static CertificateAuthority create(String commonName) {
        return create(commonName, newKeyPair());
    }

    /** A new root with the given EC, RSA or Ed25519 key. */
    public static CertificateAuthority create(String commonName, KeyPair keys) {
        CertificateSpec spec = new CertificateSpec().authority(commonName).validFor(ROOT_LIFETIME);
        X509Certificate root = sign(spec, keys, new Credential(keys.getPrivate(), List.of()));
        return new CertificateAuthority(new Credential(keys.getPrivate(), List.of(root)));
    }

    public static CertificateAuthority of(Credential credential) {
        if (credential.leaf().getBasicConstraints() < 0) {
            throw new InvalidInputException("", "the first certificate is not a CA");
        }
        return new CertificateAuthority(credential);
    }

    public Credential credential() {
        return credential;
    }

    /** A certificate for one of Sluice's own roles or its clients. */
    public Credential issueService(String spiffeId, List<String> hostNames, Duration ttl) {
        return issue(spec -> hostNames.forEach(spec.uri(spiffeId).validFor(ttl)::host));
    }

    public Credential issueActor(ActorIdentity actor, ActorCertificates format, Duration ttl) {
        return issue(spec -> format.describe(actor, spec.validFor(ttl)));
    }

    /** A certificate for a new key. */
    public Credential issue(Consumer<CertificateSpec> content) {
        return issue(newKeyPair(), content);
    }

    public Credential issue(KeyPair keys, Consumer<CertificateSpec> content) {
        CertificateSpec spec = new CertificateSpec();
        content.accept(spec);
        List<X509Certificate> chain = new ArrayList<>(List.of(sign(spec, keys, credential)));
        // A peer has the root already, but needs any intermediates.
        credential.chain().stream()
                .filter(issuer -> !issuer.getSubjectX500Principal().equals(issuer.getIssuerX500Principal()))
                .forEach(chain::add);
        return new Credential(keys.getPrivate(), chain);
    }

    /** Signs with {@code issuer}, whose chain is empty when the certificate is its own. */
    private static X509Certificate sign(CertificateSpec spec, KeyPair keys, Credential issuer) {
        X500NameBuilder name = new X500NameBuilder();
        X500Name subject = (spec.commonName.isEmpty() ? name : name.addRDN(BCStyle.CN, spec.commonName)).build();
        boolean selfSigned = issuer.chain().isEmpty();
        X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                selfSigned
                        ? subject
                        : X500Name.getInstance(
                                issuer.leaf().getSubjectX500Principal().getEncoded()),
                new BigInteger(SERIAL_BITS, RANDOM).setBit(SERIAL_BITS),
                Date.from(spec.notBefore),
                Date.from(spec.notAfter),
                subject,
                keys.getPublic());
        try {
            JcaX509ExtensionUtils keyIds = new JcaX509ExtensionUtils();
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(spec.authority));
            int usage = KeyUsage.digitalSignature | (spec.authority ? KeyUsage.keyCertSign : 0);
            builder.addExtension(Extension.keyUsage, true, new KeyUsage(usage));
            builder.addExtension(
                    Extension.subjectKeyIdentifier, false, keyIds.createSubjectKeyIdentifier(keys.getPublic()));
            if (!selfSigned) {
                // The key alone, without the issuer's serial number, so that a CA renewed with the same key still
                // matches.
                byte[] issuerKeyId =
                        keyIds.createAuthorityKeyIdentifier(issuer.leaf()).getKeyIdentifierOctets();
                builder.addExtension(Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(issuerKeyId));
                builder.addExtension(
                        Extension.extendedKeyUsage,
                        false,
                        new ExtendedKeyUsage(spec.purposes.toArray(KeyPurposeId[]::new)));
            }
            if (!spec.names.isEmpty()) {
                // RFC 5280 makes the names critical when they stand in for an empty subject.
                builder.addExtension(
                        Extension.subjectAlternativeName,
                        spec.commonName.isEmpty(),
                        new GeneralNames(spec.names.toArray(GeneralName[]::new)));
            }
            for (Extension extension : spec.extensions) {
                builder.addExtension(extension);
            }
            return new JcaX509CertificateConverter()
                    .getCertificate(builder.build(
                            new JcaContentSignerBuilder(issuer.signatureAlgorithm()).build(issuer.key())));
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("cannot issue a certificate: " + e.getMessage(), e);
        }
    }

    public static KeyPair newKeyPair() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK cannot make P-256 keys", e);
        }
    }
}
