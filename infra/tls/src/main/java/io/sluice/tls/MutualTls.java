package io.sluice.tls;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSslCachingX509KeyManagerFactory;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.KeyManagerFactoryWrapper;
import io.sluice.tls.RootsTrustManager.Roots;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;

/** One side of mutual TLS: the credential that it presents, and the roots by which it verifies the other side. */
public final class MutualTls {
    private static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

    private final X509ExtendedKeyManager keyManager;
    private final X509ExtendedTrustManager trustManager;

    private MutualTls(Supplier<Credential> credential, Supplier<Roots> roots) {
        this.keyManager = new CredentialKeyManager(credential);
        this.trustManager = new RootsTrustManager(roots);
    }

    /** Reads both files now, and again for new connections within a second of a change. */
    public static MutualTls load(Path credentialBundle, Path roots) {
        return new MutualTls(
                ReloadingFile.watch(credentialBundle, Credential::read),
                ReloadingFile.watch(roots, file -> new Roots(Pem.readCertificates(file))));
    }

    public static MutualTls of(Credential credential, List<X509Certificate> roots) {
        Roots fixed = new Roots(roots);
        return new MutualTls(() -> credential, () -> fixed);
    }

    /** A server that requires a client certificate, on BoringSSL where that loads. */
    public SslContextBuilder serverContext() {
        return SslContextBuilder.forServer(keyManagerFactory())
                .trustManager(trustManager)
                .clientAuth(ClientAuth.REQUIRE)
                .protocols(PROTOCOLS);
    }

    /** A client that verifies the server's host name, on BoringSSL where that loads. */
    public SslContextBuilder clientContext() {
        return SslContextBuilder.forClient()
                .keyManager(keyManagerFactory())
                .trustManager(trustManager)
                .endpointIdentificationAlgorithm("HTTPS")
                .protocols(PROTOCOLS);
    }

    /** For the JDK's own sockets and servers, which decide for themselves whether to ask for a client certificate. */
    public SSLContext jdkContext() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {keyManager}, new TrustManager[] {trustManager}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot set up TLS", e);
        }
    }

    public X509ExtendedKeyManager keyManager() {
        return keyManager;
    }

    public X509ExtendedTrustManager trustManager() {
        return trustManager;
    }

    private KeyManagerFactory keyManagerFactory() {
        // Otherwise BoringSSL is handed the key and chain to parse anew in every handshake.
        return new OpenSslCachingX509KeyManagerFactory(new KeyManagerFactoryWrapper(keyManager));
    }
}
