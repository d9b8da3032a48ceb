package io.sluice.tls;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the SPIFFE ID out of a certificate. */
public final class SpiffeIds {
    static final String SCHEME = "spiffe://";

    // The tag of uniformResourceIdentifier in RFC 5280's GeneralName.
    private static final Integer URI_NAME = 6;

    private SpiffeIds() {}

    /** The certificate's one URI name. With none or several it identifies nobody, and the result is null. */
    public static @Nullable String of(X509Certificate certificate) {
        Collection<List<?>> names;
        try {
            names = certificate.getSubjectAlternativeNames();
        } catch (CertificateParsingException e) {
            return null;
        }
        if (names == null) {
            return null;
        }
        List<List<?>> uris =
                names.stream().filter(name -> URI_NAME.equals(name.getFirst())).toList();
        return uris.size() == 1 ? (String) uris.getFirst().get(1) : null;
    }
}
