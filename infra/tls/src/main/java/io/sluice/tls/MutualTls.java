package io.sluice.tls;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.OpenSslCertificateCompressionConfig;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.sluice.tls.RootsTrustManager.Roots;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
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
        return SslContextBuilder.forServer(keyManager)
                .trustManager(trustManager)
                .clientAuth(ClientAuth.REQUIRE)
                .protocols(PROTOCOLS);
    }

    /** A client that verifies the server's host name, on BoringSSL where that loads. */
    public SslContextBuilder clientContext() {
        return SslContextBuilder.forClient()
                .keyManager(keyManager)
                .trustManager(trustManager)
                .endpointIdentificationAlgorithm("HTTPS")
                .protocols(PROTOCOLS);
    }

    /**
     * As {@link #serverContext}, but cheaper by the handshake, at the price of native memory that no collector frees.
     * Release the context once nothing can ask it for a handler. Put each handler in a pipeline, or release its engine.
     */
    public SslContextBuilder busyServerContext() {
        return forManyHandshakes(serverContext());
    }

    /** As {@link #clientContext}, on the terms of {@link #busyServerContext}. */
    public SslContextBuilder busyClientContext() {
        return forManyHandshakes(clientContext());
    }

    private static SslContextBuilder forManyHandshakes(SslContextBuilder context) {
        if (!OpenSsl.isAvailable()) {
            return context;
        }
        // Otherwise every connection has a finalizer, and so survives a collection that it need not.
        return context.sslProvider(SslProvider.OPENSSL_REFCNT)
                // Netty would compress the same chain again for each peer, to save a few hundred bytes.
                .option(
                        OpenSslContextOption.CERTIFICATE_COMPRESSION_ALGORITHMS,
                        OpenSslCertificateCompressionConfig.newBuilder().build())
                // Tasks run on the event loop anyway, and each makes BoringSSL stop and start again.
                .option(OpenSslContextOption.USE_TASKS, false);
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
}
