package io.sluice.bench.egress;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.sluice.bench.load.Origin;
import java.io.EOFException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Fetches {@link Origin#BULK} through a tunnel, one copy at a time, and counts its bytes. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write comes back as an exception in the pipeline.
final class Download extends SimpleChannelInboundHandler<HttpContent> {
    private final Channel tunnel;
    private final String host;
    // Set by whichever thread starts a download, and completed by the tunnel's event loop.
    private volatile CompletableFuture<Void> whole = new CompletableFuture<>();
    // Confined to the tunnel's event loop.
    private long received;

    Download(Channel tunnel, String host) {
        this.tunnel = tunnel;
        this.host = host;
        tunnel.pipeline()
                .addLast(
                        new HttpClientCodec(new HttpDecoderConfig().setMaxChunkSize(Origin.BULK_BYTES), false, false),
                        this);
    }

    CompletableFuture<Void> start() {
        CompletableFuture<Void> next = new CompletableFuture<>();
        whole = next;
        FullHttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, Origin.BULK);
        request.headers().set(HttpHeaderNames.HOST, host);
        tunnel.writeAndFlush(request).addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
        return next;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpContent part) throws IOException {
        received += part.content().readableBytes();
        if (part instanceof LastHttpContent) {
            if (received != Origin.BULK_BYTES) {
                throw new IOException("a download had " + received + " bytes");
            }
            received = 0;
            whole.complete(null);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        whole.completeExceptionally(new EOFException("closed during a download"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        whole.completeExceptionally(cause);
        context.close();
    }
}
