package io.sluice.standin;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The worker's CONNECT port, 8443 in Substrate. What goes through a tunnel is not looked at, nor changed. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class ConnectPort extends Channels.ResetOnFailure {
    // Those of Go's server, which Substrate's workers use.
    private static final int MAX_STREAMS = 250;
    private static final int WINDOW_BYTES = 1 << 20;

    private final Tenants tenants;
    /** Null on an HTTP/2 stream. */
    private final @Nullable HttpServerCodec http1;

    // Confined to the connection's event loop.
    private final List<Object> early = new ArrayList<>();
    private boolean asked;

    private ConnectPort(Tenants tenants, @Nullable HttpServerCodec http1) {
        this.tenants = tenants;
        this.http1 = http1;
    }

    static void serve(ChannelPipeline pipeline, boolean http2, Tenants tenants) {
        if (http2) {
            Requests.serveStreams(
                    pipeline,
                    Requests.http2Limits().maxConcurrentStreams(MAX_STREAMS).initialWindowSize(WINDOW_BYTES),
                    stream -> stream.pipeline().addLast(new ConnectStream(), new ConnectPort(tenants, null)));
        } else {
            HttpServerCodec codec = Requests.http1Codec();
            pipeline.addLast(codec, new ConnectPort(tenants, codec));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (message instanceof ByteBuf) {
            early.add(message);
            return;
        }
        if (message instanceof HttpRequest request && !asked) {
            asked = true;
            if (http1 != null) {
                // Whatever follows the head is the tunnel's.
                http1.removeInboundHandler();
            }
            ctx.channel().config().setAutoRead(false);
            // Later, once the decoder has handed over what it holds.
            ctx.executor().execute(() -> answer(ctx, request));
        }
        ReferenceCountUtil.release(message);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        early.forEach(ReferenceCountUtil::release);
        early.clear();
    }

    private void answer(ChannelHandlerContext ctx, HttpRequest request) {
        Channel front = ctx.channel();
        try {
            if (request.decoderResult().isFailure() || !request.method().equals(HttpMethod.CONNECT)) {
                throw new Refusal(HttpResponseStatus.METHOD_NOT_ALLOWED, "this port takes only CONNECT");
            }
            int port = Messages.port(request.uri().substring(request.uri().lastIndexOf(':') + 1));
            Tenants.Visit visit = tenants.admit(front, request);
            front.closeFuture().addListener(closed -> visit.end());
            InetSocketAddress server = visit.server(port);
            if (server == null) {
                accept(ctx, new BuiltInActor(visit.actor()));
            } else {
                dial(ctx, server);
            }
        } catch (Refusal refusal) {
            refuse(front, refusal);
        }
    }

    private void dial(ChannelHandlerContext ctx, InetSocketAddress server) {
        Channel front = ctx.channel();
        ChannelFuture dial = Channels.dial(front, server, back -> {});
        dial.addListener(done -> {
            if (!done.isSuccess()) {
                refuse(front, Refusal.unreachable());
            } else if (front.isActive()) {
                dial.channel().pipeline().addLast(new Pipe(front));
                accept(ctx, new Pipe(dial.channel()));
            } else {
                dial.channel().close();
            }
        });
    }

    private void accept(ChannelHandlerContext ctx, ChannelHandler inside) {
        if (!ctx.channel().isActive()) {
            return;
        }
        ctx.writeAndFlush(Messages.bare(HttpResponseStatus.OK));
        ctx.pipeline().addLast(inside);
        if (http1 != null) {
            ctx.pipeline().remove(http1);
        }
        ctx.channel().config().setAutoRead(true);
        early.forEach(ctx::fireChannelRead);
        early.clear();
        ctx.pipeline().remove(this);
    }

    private static void refuse(Channel front, Refusal refusal) {
        FullHttpResponse response = refusal.responseTo(HttpMethod.CONNECT);
        HttpUtil.setKeepAlive(response, false);
        front.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }
}
