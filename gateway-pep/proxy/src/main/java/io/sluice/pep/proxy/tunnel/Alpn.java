package io.sluice.pep.proxy.tunnel;

import static io.netty.handler.ssl.ApplicationProtocolNames.HTTP_1_1;
import static io.netty.handler.ssl.ApplicationProtocolNames.HTTP_2;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.UncheckedIOException;
import javax.net.ssl.SSLException;

/** The protocols on offer. A peer that shares none of them completes its handshake with no protocol chosen. */
public final class Alpn {
    public static final ApplicationProtocolConfig HTTP1_ONLY = offering(HTTP_1_1);
    public static final ApplicationProtocolConfig HTTP2_FIRST = offering(HTTP_2, HTTP_1_1);

    private Alpn() {}

    /**
     * Builds a context that offers {@code protocols}.
     *
     * @throws UncheckedIOException if the TLS settings cannot be used
     */
    public static SslContext context(SslContextBuilder tls, ApplicationProtocolConfig protocols) {
        try {
            return tls.applicationProtocolConfig(protocols).build();
        } catch (SSLException e) {
            throw new UncheckedIOException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    private static ApplicationProtocolConfig offering(String... protocols) {
        return new ApplicationProtocolConfig(
                Protocol.ALPN, SelectorFailureBehavior.NO_ADVERTISE, SelectedListenerFailureBehavior.ACCEPT, protocols);
    }
}
