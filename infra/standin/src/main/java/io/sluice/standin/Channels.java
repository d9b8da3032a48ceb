package io.sluice.standin;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** What the worker does to sockets and HTTP/2 streams alike. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do about a close that fails.
final class Channels {
    private Channels() {}

    /** Ends it so that the other side cannot take it for a clean end: with a TCP reset, or with RST_STREAM. */
    static void reset(Channel channel) {
        if (channel instanceof SocketChannel socket && socket.isActive()) {
            socket.config().setSoLinger(0);
            // From the first handler, so that TLS gets no chance to send close_notify.
            socket.pipeline().firstContext().close();
        } else {
            channel.close();
        }
    }

    /** Closes it once all that was written has gone. */
    static void finish(Channel channel) {
        Object last = channel instanceof Http2StreamChannel ? new DefaultHttp2DataFrame(true) : Unpooled.EMPTY_BUFFER;
        channel.writeAndFlush(last).addListener(ChannelFutureListener.CLOSE);
    }

    /** Connects on the event loop of {@code front}, so that the two need no locks. */
    static ChannelFuture dial(Channel front, InetSocketAddress server, Consumer<Channel> setUp) {
        return new Bootstrap()
                .group(front.eventLoop())
                .channel(NioSocketChannel.class)
                .handler(initializer(setUp))
                .connect(server);
    }

    static ChannelHandler initializer(Consumer<Channel> setUp) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                setUp.accept(channel);
            }
        };
    }

    /** The end of a pipeline: any failure resets the channel. */
    static class ResetOnFailure extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            reset(ctx.channel());
        }
    }
}
