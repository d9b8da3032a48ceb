package io.sluice.tls;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;

/**
 * What has been learned from certificate chains, by the digest of their bytes. BoringSSL's certificates are parsed only
 * when a field is asked for, so a hit also saves that, and the memory that the result would hold. Safe for any thread.
 */
public final class ChainCache<V> {
    /** Its failures are not remembered. */
    public interface Reader<V> {
        V read() throws CertificateException;
    }

    private final Cache<HashCode, V> known;

    public ChainCache(int maxChains) {
        // Upkeep is cheaper than waking another thread for it.
        known = Caffeine.newBuilder()
                .maximumSize(maxChains)
                .executor(Runnable::run)
                .build();
    }

    public V get(List<X509Certificate> chain, Reader<V> reader) throws CertificateException {
        Hasher digest = Hashing.sha256().newHasher();
        for (X509Certificate certificate : chain) {
            byte[] encoded = certificate.getEncoded();
            // The bytes are a peer's and not yet parsed, so only the length says where a certificate ends.
            digest.putInt(encoded.length).putBytes(encoded);
        }
        HashCode key = digest.hash();
        V value = known.getIfPresent(key);
        if (value == null) {
            value = reader.read();
            known.put(key, value);
        }
        return value;
    }
}
