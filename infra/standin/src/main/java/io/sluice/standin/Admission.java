package io.sluice.standin;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ApplicationProtocolNegotiationHandler;
import io.netty.handler.ssl.SslHandler;
import io.sluice.tls.AllowList;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLException;

/** Ends a connection after its handshake, before a byte of HTTP is read, unless the client is the router. */
final class Admission extends ApplicationProtocolNegotiationHandler {
    interface Service {
        void serve(ChannelPipeline pipeline, boolean http2);
    }

    private final AllowList router;
    private final Service service;

    Admission(AllowList router, Service service) {
        super(ApplicationProtocolNames.HTTP_1_1);
        this.router = router;
        this.service = service;
    }

    @Override
    protected void configurePipeline(ChannelHandlerContext ctx, String protocol) throws SSLException {
        Certificate[] chain =
                ctx.pipeline().get(SslHandler.class).engine().getSession().getPeerCertificates();
        if (router.allows((X509Certificate) chain[0])) {
            service.serve(ctx.pipeline(), protocol.equals(ApplicationProtocolNames.HTTP_2));
        } else {
            Channels.reset(ctx.channel());
        }
    }

    // The superclass would log a warning for each client that fails its handshake or leaves.
    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        Channels.reset(ctx.channel());
    }
}
