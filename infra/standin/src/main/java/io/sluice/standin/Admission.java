package io.sluice.standin;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ApplicationProtocolNegotiationHandler;
import io.netty.handler.ssl.SslHandler;
import io.sluice.tls.AllowList;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLException;

/** Ends a connection after its handshake, before a byte of HTTP is read, unless the client is the router. */
final class Admission extends ApplicationProtocolNegotiationHandler {
    private final AllowList router;
    private final BiConsumer<ChannelPipeline, String> serve;

    Admission(AllowList router, BiConsumer<ChannelPipeline, String> serve) {
        super(ApplicationProtocolNames.HTTP_1_1);
        this.router = router;
        this.serve = serve;
    }

    @Override
    protected void configurePipeline(ChannelHandlerContext ctx, String protocol) throws SSLException {
        Certificate[] chain =
                ctx.pipeline().get(SslHandler.class).engine().getSession().getPeerCertificates();
        if (router.allows((X509Certificate) chain[0])) {
            serve.accept(ctx.pipeline(), protocol);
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
