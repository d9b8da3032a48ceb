package io.sluice.bench.egress;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.HostAndPort;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.ssl.SslContext;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.load.Origin;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.dev.SampleOrigin;

/** Where tunnels lead: an origin in cleartext, one on TLS, and a front for both that answers a CONNECT itself. */
final class Origins {
    private static final byte[] OPENED = "HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII);

    private final SslContext tls;
    private final int cleartextPort;
    private final int tlsPort;
    private final int frontPort;

    Origins(Sockets sockets, SslContext tls) {
        this.tls = tls;
        cleartextPort = Origin.cleartext(sockets);
        tlsPort = Origin.overTls(sockets, tls);
        frontPort = sockets.listen(socket -> socket.pipeline().addLast(new HttpRequestDecoder(), new Front()));
    }

    HostAndPort target(RuleKind kind) {
        return HostAndPort.fromParts(SampleOrigin.HOST, kind == RuleKind.HTTP ? cleartextPort : tlsPort);
    }

    /** For a gateway that relays the CONNECT along with everything else. */
    HostAndPort front() {
        return HostAndPort.fromParts("127.0.0.1", frontPort);
    }

    private final class Front extends SimpleChannelInboundHandler<HttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpRequest connect) {
            var _ = context.writeAndFlush(Unpooled.wrappedBuffer(OPENED), context.voidPromise());
            context.pipeline().remove(this).remove(HttpRequestDecoder.class);
            if (HostAndPort.fromString(connect.uri()).getPort() == tlsPort) {
                Origin.serve(context.channel(), tls);
            } else {
                Origin.serve(context.channel());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable reset) {
            var _ = context.close();
        }
    }
}
