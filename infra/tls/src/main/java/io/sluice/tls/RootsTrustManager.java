package io.sluice.tls;

import com.google.common.base.Suppliers;
import io.netty.handler.ssl.ResumableX509ExtendedTrustManager;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Verifies peers against whichever roots are current, on resumed sessions too. */
public final class RootsTrustManager extends X509ExtendedTrustManager implements ResumableX509ExtendedTrustManager {
    // What the JDK passes under TLS 1.3, where the key exchange says nothing about the certificate.
    private static final String ANY_AUTH_TYPE = "UNKNOWN";
    private static final String ED25519 = "1.3.101.112";

    private final Supplier<Roots> roots;

    /** One set of roots, and the client chains verified against it. New roots start with none. */
    static final class Roots {
        private static final int MAX_VERIFIED_CHAINS = 100_000;

        private final X509ExtendedTrustManager verifier;
        private final Supplier<ChainCache<Validity>> verified =
                Suppliers.memoize(() -> new ChainCache<>(MAX_VERIFIED_CHAINS));

        Roots(List<X509Certificate> certificates) {
            try {
                KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
                store.load(null, null);
                for (int i = 0; i < certificates.size(); i++) {
                    store.setCertificateEntry("root" + i, certificates.get(i));
                }
                TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
                factory.init(store);
                verifier = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
            } catch (GeneralSecurityException | IOException e) {
                throw new IllegalStateException("cannot build a trust store", e);
            }
        }

        /** Signatures are most of a handshake's cost, so they are checked once for a chain, and its dates each time. */
        void verifyClient(X509Certificate[] chain, String authType, long nowMillis) throws CertificateException {
            List<X509Certificate> links = List.of(chain);
            Validity validity = verified.get().get(links, () -> {
                // Without the engine: given BoringSSL's, the JDK refuses Ed25519, which Substrate's roots sign with.
                verifier.checkClientTrusted(chain, authType);
                return Validity.of(links);
            });
            validity.require(nowMillis);
        }

        void verifyServer(X509Certificate[] chain, String authType, SSLEngine engine) throws CertificateException {
            if (Arrays.stream(chain).noneMatch(link -> link.getSigAlgOID().equals(ED25519))) {
                verifier.checkServerTrusted(chain, authType, engine);
                return;
            }
            // The JDK checks the host name only when given the engine, and then refuses Ed25519 as it does for clients.
            // So the chain is verified without it, and the name by a verifier that takes this leaf as given.
            verifier.checkServerTrusted(chain, authType);
            new Roots(List.of(chain[0])).verifier.checkServerTrusted(chain, authType, engine);
        }
    }

    RootsTrustManager(Supplier<Roots> roots) {
        this.roots = roots;
    }

    /** For a side that has no credential of its own, and whose roots never change. */
    public static RootsTrustManager of(List<X509Certificate> roots) {
        Roots fixed = new Roots(roots);
        return new RootsTrustManager(() -> fixed);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        roots.get().verifyClient(chain, authType, System.currentTimeMillis());
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        checkClientTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        checkClientTrusted(chain, authType);
    }

    @Override
    public void resumeClientTrusted(X509Certificate[] chain, SSLEngine engine) throws CertificateException {
        checkClientTrusted(chain, ANY_AUTH_TYPE);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        roots.get().verifier.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        roots.get().verifier.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        roots.get().verifyServer(chain, authType, engine);
    }

    @Override
    public void resumeServerTrusted(X509Certificate[] chain, SSLEngine engine) throws CertificateException {
        checkServerTrusted(chain, ANY_AUTH_TYPE);
    }

    /** Names no issuer. BoringSSL would read the list once, and clients of a root added later would stay silent. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
