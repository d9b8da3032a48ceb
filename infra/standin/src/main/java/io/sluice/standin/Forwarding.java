package io.sluice.standin;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.handler.codec.http2.HttpConversionUtil;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An exchange with a real server that plays an Actor: h2c for gRPC, HTTP/1.1 for all else. Each has a connection of its
 * own, so a 502 never comes from a race with an idle timeout. Confined to the event loop of the front channel.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class Forwarding extends Channels.ResetOnFailure implements Exchange {
    private final Channel front;
    private final HttpMethod method;
    private final Tenants.Visit visit;
    private final List<HttpObject> early = new ArrayList<>();
    private @Nullable Channel socket;
    // The socket, or the one stream on it; null until it can be written to.
    private @Nullable Channel back;
    private boolean responding;
    private boolean interim;
    private boolean over;

    private Forwarding(Channel front, HttpMethod method, Tenants.Visit visit) {
        this.front = front;
        this.method = method;
        this.visit = visit;
    }

    static Exchange start(Channel front, HttpRequest request, InetSocketAddress server, Tenants.Visit visit) {
        Forwarding forwarding = new Forwarding(front, request.method(), visit);
        boolean grpc = front instanceof Http2StreamChannel
                && request.headers().get(HttpHeaderNames.CONTENT_TYPE, "").startsWith("application/grpc");
        for (HttpConversionUtil.ExtensionHeaderNames added : HttpConversionUtil.ExtensionHeaderNames.values()) {
            request.headers().remove(added.text());
        }
        front.config().setAutoRead(false);
        ChannelFuture dial = Channels.dial(front, server, grpc ? forwarding::speakHttp2 : forwarding::speakHttp1);
        forwarding.socket = dial.channel();
        dial.addListener(done -> {
            if (!done.isSuccess()) {
                forwarding.fail();
            }
        });
        return forwarding;
    }

    private void speakHttp1(Channel channel) {
        channel.pipeline().addLast(new HttpClientCodec(Requests.http1Limits(), false, false), this);
    }

    private void speakHttp2(Channel channel) {
        ChannelHandler stream = Channels.initializer(
                opened -> opened.pipeline().addLast(new Http2StreamFrameToHttpObjectCodec(false), this));
        channel.pipeline()
                .addLast(
                        Http2FrameCodecBuilder.forClient()
                                .initialSettings(Requests.http2Limits().pushEnabled(false))
                                .gracefulShutdownTimeoutMillis(0)
                                .build(),
                        new Http2MultiplexHandler(new Channels.ResetOnFailure()),
                        new Channels.ResetOnFailure() {
                            @Override
                            public void channelActive(ChannelHandlerContext ctx) {
                                new Http2StreamChannelBootstrap(channel)
                                        .handler(stream)
                                        .open();
                            }
                        });
    }

    @Override
    public void accept(HttpObject part) {
        if (over) {
            ReferenceCountUtil.release(part);
        } else if (back == null) {
            early.add(part);
        } else {
            back.writeAndFlush(part);
        }
    }

    @Override
    public void writabilityChanged() {
        if (back != null) {
            back.config().setAutoRead(front.isWritable());
        }
    }

    @Override
    public void abandon() {
        if (!over) {
            end();
        }
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        back = ctx.channel();
        early.forEach(ctx::write);
        early.clear();
        ctx.flush();
        channelWritabilityChanged(ctx);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (!over) {
            front.config().setAutoRead(ctx.channel().isWritable());
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (over
                || !(message instanceof HttpObject part)
                || part.decoderResult().isFailure()) {
            ReferenceCountUtil.release(message);
            fail();
            return;
        }
        if (part instanceof HttpResponse response) {
            response.setProtocolVersion(HttpVersion.HTTP_1_1).headers().remove(Messages.STALE);
            if (response.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS)) {
                upgrade(ctx.channel(), response);
                return;
            }
            response.headers().remove(HttpHeaderNames.CONNECTION);
            interim = response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
            if (interim) {
                front.writeAndFlush(whole(response));
            }
        }
        if (interim) {
            ReferenceCountUtil.release(part);
            return;
        }
        responding = true;
        front.writeAndFlush(part);
        if (part instanceof LastHttpContent) {
            abandon();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        fail();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        // First, or the decoder would take the close for the end of a body that has no length.
        fail();
    }

    private void upgrade(Channel server, HttpResponse response) {
        front.writeAndFlush(whole(response));
        front.closeFuture().addListener(closed -> visit.end());
        front.pipeline().remove(HttpServerKeepAliveHandler.class);
        front.pipeline().replace(Requests.class, null, new Pipe(server));
        front.pipeline().remove(HttpServerCodec.class);
        server.pipeline().replace(this, null, new Pipe(front));
        server.pipeline().remove(HttpClientCodec.class);
    }

    private static FullHttpResponse whole(HttpResponse head) {
        FullHttpResponse response = Messages.bare(head.status());
        response.headers().set(head.headers());
        return response;
    }

    private void fail() {
        if (over) {
            return;
        }
        end();
        if (responding) {
            Channels.reset(front);
        } else {
            front.writeAndFlush(Refusal.unreachable().responseTo(method));
        }
    }

    private void end() {
        over = true;
        visit.end();
        early.forEach(ReferenceCountUtil::release);
        early.clear();
        if (socket != null) {
            socket.close();
        }
        front.config().setAutoRead(true);
    }
}
