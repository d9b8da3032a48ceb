package io.sluice.tls;

import io.sluice.api.InvalidInputException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;

/** A private key and its certificate chain, leaf first. On disk it is one PEM bundle. */
public record Credential(PrivateKey key, List<X509Certificate> chain) {
    public Credential {
        chain = List.copyOf(chain);
    }

    /** Reads a bundle, or throws an {@link InvalidInputException} that names the file and what is wrong with it. */
    public static Credential read(Path bundle) {
        Pem pem = Pem.read(bundle);
        if (pem.keys().size() != 1) {
            throw new InvalidInputException(
                    bundle.toString(), "must hold one unencrypted private key and its certificates, but has " + pem);
        }
        Credential credential = new Credential(pem.keys().getFirst(), pem.certificates());
        if (!credential.keyMatchesLeaf()) {
            throw new InvalidInputException(bundle.toString(), "the private key is not that of the first certificate");
        }
        return credential;
    }

    public X509Certificate leaf() {
        return chain.getFirst();
    }

    public String toPem() {
        return new Pem(List.of(key), chain).text();
    }

    /** Replaces {@code bundle} in one step, with a file that only its owner can read. */
    public void write(Path bundle) {
        new Pem(List.of(key), chain).write(bundle);
    }

    /** The JCA name of the signature that this key makes. */
    String signatureAlgorithm() {
        return switch (key.getAlgorithm()) {
            case "EC", "ECDSA" -> "SHA256withECDSA";
            case "RSA" -> "SHA256withRSA";
            default -> "Ed25519";
        };
    }

    private boolean keyMatchesLeaf() {
        try {
            Signature signer = Signature.getInstance(signatureAlgorithm());
            signer.initSign(key);
            signer.update((byte) 0);
            Signature verifier = Signature.getInstance(signatureAlgorithm());
            verifier.initVerify(leaf().getPublicKey());
            verifier.update((byte) 0);
            return verifier.verify(signer.sign());
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    /** Leaves the key out. */
    @Override
    public String toString() {
        return "credential with serial number " + leaf().getSerialNumber().toString(16);
    }
}
