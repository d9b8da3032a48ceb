package io.sluice.tls;

import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;

/** When every certificate of a chain is valid. Both ends are included. */
public record Validity(long fromMillis, long untilMillis) {
    public static Validity of(List<X509Certificate> chain) {
        long from = Long.MIN_VALUE;
        long until = Long.MAX_VALUE;
        for (X509Certificate certificate : chain) {
            from = Math.max(from, certificate.getNotBefore().toInstant().toEpochMilli());
            until = Math.min(until, certificate.getNotAfter().toInstant().toEpochMilli());
        }
        return new Validity(from, until);
    }

    void require(long nowMillis) throws CertificateException {
        if (nowMillis < fromMillis) {
            throw new CertificateNotYetValidException("not valid until " + Instant.ofEpochMilli(fromMillis));
        }
        if (nowMillis > untilMillis) {
            throw new CertificateExpiredException("expired at " + Instant.ofEpochMilli(untilMillis));
        }
    }
}
