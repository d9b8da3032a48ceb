package io.sluice.ingress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.sluice.api.name.ActorName;
import io.sluice.bench.load.Sockets;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** One Actor's own server. It records a request as soon as its head arrives, whether or not the rest does. */
@SuppressWarnings("FutureReturnValueIgnored") // The caller sees a failed write as a missing response.
final class ActorServer extends SimpleChannelInboundHandler<HttpObject> {
    private final ActorName actor;
    private final History history;
    private long number;

    private ActorServer(ActorName actor, History history) {
        this.actor = actor;
        this.history = history;
    }

    static InetSocketAddress start(Sockets sockets, ActorName actor, History history) {
        int port = sockets.listen(
                socket -> socket.pipeline().addLast(new HttpServerCodec(), new ActorServer(actor, history)));
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (message instanceof HttpRequest request) {
            number = Long.parseLong(request.uri().substring(1));
            history.arrived(number, actor);
        }
        if (message instanceof LastHttpContent) {
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1,
                    HttpResponseStatus.OK,
                    Unpooled.copiedBuffer(History.receipt(actor, number), UTF_8));
            HttpUtil.setContentLength(response, response.content().readableBytes());
            context.writeAndFlush(response);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable reset) {
        context.close();
    }
}
