package io.sluice.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.io.EOFException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Sends HTTP/1.1 requests over a socket or a tunnel, one at a time. Anything but the expected answer fails. */
@SuppressWarnings(
        "FutureReturnValueIgnored") // A listener hears of a failed write, and a failed close leaves nothing to do.
public final class Caller extends SimpleChannelInboundHandler<FullHttpResponse> {
    private static final int MAX_BODY_BYTES = 4096;
    private static final ByteBuf ORIGIN_BODY = Unpooled.wrappedBuffer(Origin.BODY);

    private final Channel channel;
    private final String host;
    // Set by whichever thread starts a request, and completed by the channel's event loop.
    private volatile CompletableFuture<Void> answer = new CompletableFuture<>();
    private volatile ByteBuf expected = ORIGIN_BODY;

    private Caller(Channel channel, String host) {
        this.channel = channel;
        this.host = host;
    }

    public static Caller on(Channel channel, String host) {
        Caller caller = new Caller(channel, host);
        channel.pipeline().addLast(new HttpClientCodec(), new HttpObjectAggregator(MAX_BODY_BYTES), caller);
        return caller;
    }

    /** Expects {@link Origin}'s answer. */
    public CompletableFuture<Void> get(String path) {
        return send(new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, path), ORIGIN_BODY);
    }

    /** Expects a 200 with exactly {@code body}. */
    public CompletableFuture<Void> send(FullHttpRequest request, ByteBuf body) {
        CompletableFuture<Void> next = new CompletableFuture<>();
        answer = next;
        expected = body;
        request.headers().set(HttpHeaderNames.HOST, host);
        channel.writeAndFlush(request).addListener((ChannelFutureListener) written -> {
            if (!written.isSuccess()) {
                next.completeExceptionally(written.cause());
            }
        });
        return next;
    }

    /** Completes once the channel has closed. */
    public CompletableFuture<Void> close() {
        channel.close();
        return Sockets.completable(channel.closeFuture());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) throws IOException {
        if (!response.status().equals(HttpResponseStatus.OK)
                || !response.content().equals(expected)) {
            throw new IOException("expected \"" + expected.toString(UTF_8) + "\", but got " + response.status() + ": "
                    + response.content().toString(UTF_8));
        }
        answer.complete(null);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!answer.isDone()) {
            answer.completeExceptionally(new EOFException("closed before the response"));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        answer.completeExceptionally(cause);
        context.close();
    }
}
