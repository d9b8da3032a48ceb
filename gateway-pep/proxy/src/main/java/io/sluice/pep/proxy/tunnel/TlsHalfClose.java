package io.sluice.pep.proxy.tunnel;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Makes close_notify end one direction of a TLS connection, as a FIN does in TCP. Confined to the channel's event loop.
 *
 * <p>The JDK's engine does so under TLS 1.3 only: under TLS 1.2 it answers the peer's close_notify with its own.
 */
public final class TlsHalfClose extends ChannelInboundHandlerAdapter {
    private final Channel channel;
    private final SslHandler tls;
    private final @Nullable BoringSslShutdown boringSsl;
    private boolean inputEnded;

    TlsHalfClose(Channel channel, SslHandler tls) {
        this.channel = channel;
        this.tls = tls;
        // Encrypted record by record, one full read from a socket would take two writes to pass on.
        tls.setWrapDataSize(Transport.MAX_READ_BYTES);
        this.boringSsl =
                tls.engine() instanceof ReferenceCountedOpenSslEngine engine ? new BoringSslShutdown(engine) : null;
    }

    /** Adds {@code tls}, which has not started its handshake, to the socket's pipeline. */
    public static void install(SocketChannel socket, SslHandler tls) {
        socket.pipeline().addLast(tls, new TlsHalfClose(socket, tls));
    }

    boolean agreedOnHttp2() {
        return ApplicationProtocolNames.HTTP_2.equals(tls.applicationProtocol());
    }

    Future<?> sendCloseNotify() {
        if (boringSsl == null) {
            return tls.closeOutbound();
        }
        boringSsl.queueCloseNotify();
        return channel.pipeline().context(this).writeAndFlush(Unpooled.EMPTY_BUFFER);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        ctx.fireChannelReadComplete();
        if (boringSsl != null && boringSsl.hasReceivedCloseNotify()) {
            endInput(ctx);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof SslCloseCompletionEvent close && close.isSuccess()) {
            endInput(ctx);
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }

    private void endInput(ChannelHandlerContext ctx) {
        if (inputEnded || !channel.isOpen()) {
            return;
        }
        inputEnded = true;
        // The engine takes nothing after close_notify, so further bytes would pile up in front of it.
        ctx.pipeline().addBefore(ctx.pipeline().context(tls).name(), null, new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext first, Object message) {
                ReferenceCountUtil.release(message);
            }
        });
        ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    }
}
