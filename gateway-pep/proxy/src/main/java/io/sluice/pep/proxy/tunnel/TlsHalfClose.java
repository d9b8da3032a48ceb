package io.sluice.pep.proxy.tunnel;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Makes close_notify end one direction of a TLS connection, as a FIN does in TCP. Confined to the socket's event loop.
 *
 * <p>The JDK's engine does so under TLS 1.3 only: under TLS 1.2 it answers the peer's close_notify with its own.
 */
public final class TlsHalfClose extends ChannelInboundHandlerAdapter {
    private final SocketChannel socket;
    private final SslHandler tls;
    private final @Nullable BoringSslShutdown boringSsl;
    private boolean inputEnded;

    private TlsHalfClose(SocketChannel socket, SslHandler tls) {
        this.socket = socket;
        this.tls = tls;
        this.boringSsl =
                tls.engine() instanceof ReferenceCountedOpenSslEngine engine ? new BoringSslShutdown(engine) : null;
    }

    /** Adds {@code tls}, which has not started its handshake, to the socket's pipeline. */
    public static void install(SocketChannel socket, SslHandler tls) {
        socket.pipeline().addLast(tls, new TlsHalfClose(socket, tls));
    }

    Future<?> sendCloseNotify() {
        if (boringSsl == null) {
            return tls.closeOutbound();
        }
        boringSsl.queueCloseNotify();
        return socket.pipeline().context(this).writeAndFlush(Unpooled.EMPTY_BUFFER);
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
        if (inputEnded || !socket.isOpen()) {
            return;
        }
        inputEnded = true;
        // The engine takes nothing after close_notify, so further bytes would pile up in front of it.
        ctx.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext first, Object message) {
                ReferenceCountUtil.release(message);
            }
        });
        ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    }
}
