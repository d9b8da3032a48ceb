package io.sluice.bench.egress;

import com.google.common.net.HostAndPort;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.ssl.SslContext;
import io.sluice.bench.load.Sockets;
import java.util.concurrent.CompletableFuture;

/** Opens tunnels to one origin through one gateway. Each is a channel of bytes, whichever protocol carries it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write comes back as an exception in the pipeline.
public record Tunnels(Sockets sockets, HostAndPort gateway, HostAndPort origin) {
    /** On a connection of its own. */
    public CompletableFuture<Channel> overHttp1(SslContext actor) {
        ConnectAnswer answer = new ConnectAnswer();
        HttpClientCodec codec = new HttpClientCodec();
        // A handler that is not told the peer's name never resumes a session.
        return sockets.connect(
                        gateway, socket -> socket.pipeline().addLast(actor.newHandler(socket.alloc()), codec, answer))
                .thenCompose(socket -> {
                    FullHttpRequest connect =
                            new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.CONNECT, origin.toString());
                    connect.headers().set(HttpHeaderNames.HOST, origin.toString());
                    return send(socket, connect, answer);
                })
                .thenApply(socket -> {
                    socket.pipeline().remove(codec);
                    return socket;
                });
    }

    /** A connection for {@link #overHttp2}. */
    CompletableFuture<Channel> connectHttp2(SslContext actor) {
        return sockets.connect(
                gateway,
                socket -> socket.pipeline()
                        .addLast(
                                actor.newHandler(socket.alloc()),
                                Http2FrameCodecBuilder.forClient()
                                        .gracefulShutdownTimeoutMillis(0)
                                        .build(),
                                // For streams that the gateway opens, which it never does.
                                new Http2MultiplexHandler(new ChannelInboundHandlerAdapter())));
    }

    CompletableFuture<Channel> overHttp2(Channel connection) {
        ConnectAnswer answer = new ConnectAnswer();
        Http2Headers connect =
                new DefaultHttp2Headers().method(HttpMethod.CONNECT.asciiName()).authority(origin.toString());
        return Sockets.completable(new Http2StreamChannelBootstrap(connection)
                        .handler(answer)
                        .open())
                .thenCompose(stream -> send(stream, new DefaultHttp2HeadersFrame(connect), answer))
                .thenApply(stream -> {
                    stream.pipeline().addLast(new StreamBytes());
                    return stream;
                });
    }

    private static CompletableFuture<Channel> send(Channel channel, Object connect, ConnectAnswer answer) {
        channel.writeAndFlush(connect).addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
        return answer.tunnel();
    }
}
