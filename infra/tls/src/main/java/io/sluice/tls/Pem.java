package io.sluice.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.ByteOrderMarks;
import io.sluice.api.InvalidInputException;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;

/** The keys and certificates of one PEM file, each in the file's order. */
public record Pem(List<PrivateKey> keys, List<X509Certificate> certificates) {
    /** Reads a file that holds at least one certificate, or throws an {@link InvalidInputException} naming it. */
    static Pem read(Path file) {
        List<PrivateKey> keys = new ArrayList<>();
        List<X509Certificate> certificates = new ArrayList<>();
        JcaPEMKeyConverter converter = new JcaPEMKeyConverter();
        // A byte-order mark before a BEGIN line would hide that whole block.
        try (PEMParser parser =
                new PEMParser(new StringReader(ByteOrderMarks.strip(new String(Files.readAllBytes(file), UTF_8))))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                switch (block) {
                    case X509CertificateHolder certificate ->
                        certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
                    case PrivateKeyInfo key -> keys.add(converter.getPrivateKey(key));
                    case PEMKeyPair pair -> keys.add(converter.getPrivateKey(pair.getPrivateKeyInfo()));
                    default -> {}
                }
            }
        } catch (NoSuchFileException e) {
            throw new InvalidInputException(file.toString(), "no such file");
        } catch (IOException | CertificateException | IllegalArgumentException | IllegalStateException e) {
            throw new InvalidInputException(file.toString(), "cannot be read as PEM: " + e);
        }
        if (certificates.isEmpty()) {
            throw new InvalidInputException(file.toString(), "holds no PEM certificate");
        }
        return new Pem(keys, certificates);
    }

    public static List<X509Certificate> readCertificates(Path file) {
        return read(file).certificates();
    }

    public static void writeCertificates(Path file, List<X509Certificate> certificates) {
        new Pem(List.of(), certificates).write(file);
    }

    /** The keys, as PKCS#8, and then the certificates. */
    String text() {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            for (PrivateKey key : keys) {
                writer.writeObject(new JcaPKCS8Generator(key, null));
            }
            for (X509Certificate certificate : certificates) {
                writer.writeObject(certificate);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Replaces {@code file} in one step. Like any temporary file, the new one is readable by its owner alone. */
    void write(Path file) {
        try {
            Path directory = Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
            Path draft = Files.createTempFile(directory, ".pem", null);
            Files.writeString(draft, text(), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file, e);
        }
    }

    @Override
    public String toString() {
        return keys.size() + " keys and " + certificates.size() + " certificates";
    }
}
