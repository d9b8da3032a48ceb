package io.sluice.tls;

import static io.sluice.api.InvalidInputException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import java.io.IOException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import org.bouncycastle.asn1.ASN1OctetString;

/**
 * How Substrate writes an Actor into a certificate: its name in the only URI name, and its name and UID as bare JSON in
 * an extension.
 *
 * @param extensionOid that extension's OID, which Substrate has announced will change
 */
public record ActorCertificates(String trustDomain, String extensionOid) {
    public static final ActorCertificates DEFAULT =
            new ActorCertificates("substrate-actor.local", "1.3.6.1.4.1.11129.2.12.2");

    private static final String ROLE = "/worker-for-actor/";
    private static final String CLIENT_AUTH = "1.3.6.1.5.5.7.3.2";

    /** Built on first use: commands that only check an allow-list never pay for it. */
    private static final class Json {
        static final JsonMapper STRICT = JsonMapper.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build();
    }

    /**
     * The Actor that a leaf stands for. The caller has verified its chain and its validity.
     *
     * @throws InvalidInputException if it is not an Actor's certificate, or carries no UID
     */
    public ActorIdentity identity(X509Certificate leaf) {
        if (leaf.getBasicConstraints() >= 0) {
            throw refused("it is a CA");
        }
        if (!isForClients(leaf)) {
            throw refused("it is not for client authentication");
        }
        String uri = SpiffeIds.of(leaf);
        if (uri == null || !uri.startsWith(uriPrefix())) {
            throw refused("it must have one URI name, " + uriPrefix() + "<atespace>/<name>");
        }
        JsonNode claims = claims(leaf);
        JsonNode purpose = claims.get("Purpose");
        if (purpose != null && !"atunnel".equals(purpose.textValue())) {
            throw refused("its purpose is not atunnel");
        }
        ActorName name = new ActorName(text(claims, "Atespace"), text(claims, "ActorName"));
        if (!uri.equals(uriPrefix() + name)) {
            throw refused("its URI name " + quote(uri) + " is not that of " + name);
        }
        return new ActorIdentity(name, new Uid(text(claims, "ActorUid")));
    }

    /** Whether a certificate bears either mark of an Actor, in any trust domain, however malformed the rest of it. */
    static boolean claimsAnActor(X509Certificate leaf) {
        String uri = SpiffeIds.of(leaf);
        return leaf.getExtensionValue(DEFAULT.extensionOid) != null || (uri != null && uri.contains(ROLE));
    }

    void describe(ActorIdentity actor, CertificateSpec spec) {
        String claims = Json.STRICT
                .createObjectNode()
                .put("Atespace", actor.name().atespace())
                .put("ActorName", actor.name().name())
                .put("ActorUid", actor.uid().value())
                .toString();
        spec.uri(uriPrefix() + actor.name()).extension(extensionOid, claims.getBytes(UTF_8));
    }

    private String uriPrefix() {
        return SpiffeIds.SCHEME + trustDomain + ROLE;
    }

    private JsonNode claims(X509Certificate leaf) {
        byte[] extension = leaf.getExtensionValue(extensionOid);
        if (extension == null) {
            throw refused("it has no Actor UID (extension " + extensionOid + ")");
        }
        try {
            return Json.STRICT.readTree(ASN1OctetString.getInstance(extension).getOctets());
        } catch (IOException e) {
            throw refused("its identity extension is not JSON");
        }
    }

    private static String text(JsonNode claims, String field) {
        String value = claims.path(field).textValue();
        if (value == null) {
            throw refused("its identity extension has no " + field);
        }
        return value;
    }

    private static boolean isForClients(X509Certificate leaf) {
        try {
            List<String> purposes = leaf.getExtendedKeyUsage();
            return purposes != null && purposes.contains(CLIENT_AUTH);
        } catch (CertificateParsingException e) {
            return false;
        }
    }

    private static InvalidInputException refused(String reason) {
        return new InvalidInputException("certificate", reason);
    }
}
