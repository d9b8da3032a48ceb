package io.sluice.pep.egress.intercept;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.OpenSslSessionContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.sluice.api.rule.Host;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.tls.RootsTrustManager;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * TLS 1.2 or later to an origin, whose chain and name are verified. Safe for any thread.
 *
 * <p>No session is ever resumed. A cache would be shared by all Actors, and an origin may tie state to a session.
 */
public final class OriginTls {
    /** The JDK has no switch for its session cache, but keeps no session that lacks a port. */
    private static final int NO_PORT = -1;

    private final SslContext http1;
    private final SslContext http2;

    private OriginTls(RootsTrustManager roots) {
        http1 = context(roots, Alpn.HTTP1_ONLY);
        http2 = context(roots, Alpn.HTTP2_FIRST);
    }

    /** Trusts the JDK's default roots, and these. */
    public static OriginTls trusting(List<X509Certificate> extraRoots) {
        List<X509Certificate> roots = new ArrayList<>(systemRoots());
        roots.addAll(extraRoots);
        return new OriginTls(RootsTrustManager.of(roots));
    }

    /** A client handler that sends a name, but never an address, as SNI. It offers http/1.1, after h2 if asked to. */
    public SslHandler newHandler(ByteBufAllocator alloc, Host host, int port, boolean offerHttp2) {
        SslContext context = offerHttp2 ? http2 : http1;
        boolean cacheIsOff = context.sessionContext() instanceof OpenSslSessionContext;
        SslHandler handler = context.newHandler(alloc, host.name(), cacheIsOff ? port : NO_PORT);
        if (!host.isAddress() && host.name().indexOf('.') < 0) {
            // Left to themselves, both providers send only names that have a dot.
            SSLParameters parameters = handler.engine().getSSLParameters();
            parameters.setServerNames(List.of(new SNIHostName(host.name())));
            handler.engine().setSSLParameters(parameters);
        }
        return handler;
    }

    private static SslContext context(RootsTrustManager roots, ApplicationProtocolConfig protocols) {
        SslContext context = Alpn.context(
                SslContextBuilder.forClient()
                        .trustManager(roots)
                        .endpointIdentificationAlgorithm("HTTPS")
                        .protocols("TLSv1.3", "TLSv1.2"),
                protocols);
        if (context.sessionContext() instanceof OpenSslSessionContext sessions) {
            sessions.setSessionCacheEnabled(false);
        }
        return context;
    }

    private static List<X509Certificate> systemRoots() {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            return List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot read the JDK's trust store: " + e.getMessage(), e);
        }
    }
}
