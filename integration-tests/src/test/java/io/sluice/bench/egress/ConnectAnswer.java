package io.sluice.bench.egress;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import java.io.EOFException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Waits for the answer to a CONNECT in either protocol, and leaves the pipeline if that is 200. */
final class ConnectAnswer extends SimpleChannelInboundHandler<Object> {
    private final CompletableFuture<Channel> tunnel = new CompletableFuture<>();

    /** Completes on the channel's event loop. */
    CompletableFuture<Channel> tunnel() {
        return tunnel;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) throws IOException {
        if (message instanceof HttpResponse head) {
            requireOk(head.status());
        } else if (message instanceof Http2HeadersFrame head) {
            requireOk(HttpResponseStatus.parseLine(head.headers().status()));
        }
        if (message instanceof LastHttpContent || message instanceof Http2HeadersFrame) {
            context.pipeline().remove(this);
            tunnel.complete(context.channel());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        tunnel.completeExceptionally(new EOFException("closed before the answer to CONNECT"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        tunnel.completeExceptionally(cause);
        var _ = context.close();
    }

    private static void requireOk(HttpResponseStatus status) throws IOException {
        if (!status.equals(HttpResponseStatus.OK)) {
            throw new IOException("CONNECT got " + status);
        }
    }
}
