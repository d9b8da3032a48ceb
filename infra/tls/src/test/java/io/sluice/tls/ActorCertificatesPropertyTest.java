package io.sluice.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.KeyPair;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.ExtensionsGenerator;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.junit.jupiter.api.Test;

/** Writes certificates from a known identity, with none of Sluice's code, so the right answer is known beforehand. */
class ActorCertificatesPropertyTest {
    private static final int SEEDS = 1000;
    private static final KeyPair KEYS = CertificateAuthority.newKeyPair();
    private static final String PREFIX = "spiffe://substrate-actor.local/worker-for-actor/";
    private static final String ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyz0123456789";

    @Test
    void anIdentityIsReadBackHoweverItsJsonIsSpelt() throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            Draft draft = new Draft(new Random(seed));

            assertThat(read(draft.uris, draft.json())).as("seed %d", seed).contains(draft.identity());
        }
    }

    @Test
    void anyOneFaultIsRefused() throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            Draft draft = new Draft(new Random(seed));
            draft.spoil();

            assertThat(read(draft.uris, draft.json()))
                    .as("seed %d: %s %s", seed, draft.uris, draft.members)
                    .isEmpty();
        }
    }

    @Test
    void damagedJsonIsRefusedOrStillNamesTheActorOfTheUri() throws Exception {
        int accepted = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            Draft draft = new Draft(random);
            byte[] json = draft.json();
            for (int i = random.nextInt(3); i >= 0; i--) {
                json[random.nextInt(json.length)] = (byte) random.nextInt(256);
            }

            Optional<String> identity = read(draft.uris, json);

            if (identity.isPresent()) {
                accepted++;
                assertThat(identity.get())
                        .as("seed %d: %s", seed, new String(json, ISO_8859_1))
                        .matches(draft.atespace + "/" + draft.name + "/[\\w.:-]{1,128}");
            }
        }
        assertThat(accepted).isBetween(1, SEEDS / 2);
    }

    /** Empty if it is refused. Any other exception fails the test. */
    private static Optional<String> read(List<String> uris, byte[] json) throws IOException, CertificateException {
        X509Certificate leaf = unsigned(uris, json);
        try {
            return Optional.of(ActorCertificates.DEFAULT.identity(leaf).toString());
        } catch (InvalidInputException refused) {
            assertThat(refused.getMessage()).matches("[ -~]+");
            return Optional.empty();
        }
    }

    /** The caller of {@code identity} checks the signature, and making thousands would take seconds. */
    private static X509Certificate unsigned(List<String> uris, byte[] json) throws IOException, CertificateException {
        List<GeneralName> names = new ArrayList<>(List.of(new GeneralName(GeneralName.dNSName, "decoy.test")));
        uris.forEach(uri -> names.add(new GeneralName(GeneralName.uniformResourceIdentifier, uri)));
        ExtensionsGenerator extensions = new ExtensionsGenerator();
        extensions.addExtension(
                Extension.subjectAlternativeName, false, new GeneralNames(names.toArray(GeneralName[]::new)));
        extensions.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth));
        extensions.addExtension(new ASN1ObjectIdentifier("1.3.6.1.4.1.11129.2.12.2"), false, json);
        AlgorithmIdentifier algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
        V3TBSCertificateGenerator content = new V3TBSCertificateGenerator();
        content.setSerialNumber(new ASN1Integer(1));
        content.setSignature(algorithm);
        content.setIssuer(new X500Name("CN=issuer"));
        content.setSubject(new X500Name("CN=subject"));
        content.setStartDate(new Time(Date.from(Instant.EPOCH)));
        content.setEndDate(new Time(Date.from(Instant.EPOCH)));
        content.setSubjectPublicKeyInfo(
                SubjectPublicKeyInfo.getInstance(KEYS.getPublic().getEncoded()));
        content.setExtensions(extensions.generate());
        byte[] der = new Certificate(content.generateTBSCertificate(), algorithm, new DERBitString(new byte[8]))
                .getEncoded();
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
    }

    /** A JSON member whose value is JSON already. */
    private record Member(String key, String value) {}

    /** A valid certificate's names and claims. The first three members are the atespace, the name and the UID. */
    private static final class Draft {
        final List<String> uris = new ArrayList<>();
        final List<Member> members = new ArrayList<>();
        final String atespace;
        final String name;
        private final String uid;
        private final Random random;
        private String trailer = "";

        Draft(Random random) {
            this.random = random;
            atespace = label();
            name = label();
            uid = text(ALPHANUMERIC + "ABCXYZ-_.:", 1 + random.nextInt(128));
            uris.add(PREFIX + atespace + "/" + name);
            members.add(new Member("Atespace", string(atespace)));
            members.add(new Member("ActorName", string(name)));
            members.add(new Member("ActorUid", string(uid)));
            if (random.nextBoolean()) {
                members.add(new Member("Purpose", string("atunnel")));
            }
            if (random.nextBoolean()) {
                members.add(new Member("Later", pick("null", "1e3", "\"é\"", "{\"ActorUid\":\"inner\"}", "[[],{}]")));
            }
        }

        String identity() {
            return atespace + "/" + name + "/" + uid;
        }

        byte[] json() {
            List<Member> shuffled = new ArrayList<>(members);
            Collections.shuffle(shuffled, random);
            return shuffled.stream()
                    .map(member -> space() + string(member.key()) + space() + ":" + space() + member.value())
                    .collect(Collectors.joining(",", space() + "{", space() + "}" + space() + trailer))
                    .getBytes(UTF_8);
        }

        void spoil() {
            int index = random.nextInt(3);
            String key = members.get(index).key();
            String uri = uris.getFirst();
            int at = random.nextInt(uri.length());
            switch (random.nextInt(12)) {
                case 0 -> members.remove(index);
                case 1 -> members.add(new Member(key, string(label())));
                case 2 -> members.set(index, new Member(key, pick("null", "7", "true", "[\"a\"]", "{}", "\"\"")));
                case 3 ->
                    members.set(2, new Member("ActorUid", string(uid + pick("/", " ", "\n", "é", "a".repeat(128)))));
                case 4 -> {
                    members.removeIf(member -> member.key().equals("Purpose"));
                    members.add(new Member("Purpose", pick("null", "\"\"", "\"Atunnel\"", "[\"atunnel\"]")));
                }
                case 5 -> trailer = pick("{}", "x", ",", "null");
                case 6 -> uris.clear();
                case 7 -> uris.add(random.nextInt(2), pick(uri, PREFIX + "a/b", "https://a.test/"));
                case 8 -> uris.set(0, uri.substring(0, at) + text("aA0-./:@?#", 1) + uri.substring(at));
                case 9 -> uris.set(0, uri.substring(0, at) + uri.substring(at + 1));
                case 10 ->
                    uris.set(
                            0, uri.substring(0, at) + "%%%02x".formatted((int) uri.charAt(at)) + uri.substring(at + 1));
                default -> {
                    // The URI and the claims agree, on a name that is not a label.
                    String bad = pick("-" + name, name + "-", name + "A", name + "/x", name + ".x", "a".repeat(64));
                    members.set(1, new Member("ActorName", string(bad)));
                    uris.set(0, PREFIX + atespace + "/" + bad);
                }
            }
        }

        private String label() {
            String first = text(ALPHANUMERIC, 1);
            int inner = random.nextInt(63) - 1;
            return inner < 0 ? first : first + text(ALPHANUMERIC + "--", inner) + text(ALPHANUMERIC, 1);
        }

        private String string(String value) {
            return value.chars()
                    .mapToObj(c -> c < ' ' || random.nextInt(20) == 0 ? "\\u%04x".formatted(c) : Character.toString(c))
                    .collect(Collectors.joining("", "\"", "\""));
        }

        private String space() {
            return text(" \t\r\n", random.nextInt(3));
        }

        private String text(String alphabet, int length) {
            return random.ints(length, 0, alphabet.length())
                    .mapToObj(i -> alphabet.substring(i, i + 1))
                    .collect(Collectors.joining());
        }

        private String pick(String... choices) {
            return choices[random.nextInt(choices.length)];
        }
    }
}
