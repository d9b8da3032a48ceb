package io.sluice.standin;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.util.ReferenceCountUtil;
import java.util.function.Consumer;

/** Hands each request of an HTTP/1.1 connection or HTTP/2 stream to an exchange. A router never pipelines them. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class Requests extends Channels.ResetOnFailure {
    // Above any gateway's limits, so that the gateway is the one that refuses.
    private static final int MAX_HEAD_BYTES = 1 << 20;

    private final Exchange.Opener opener;
    private Exchange current = Exchange.ANSWERED;

    private Requests(Exchange.Opener opener) {
        this.opener = opener;
    }

    static void serve(ChannelPipeline pipeline, boolean http2, Exchange.Opener opener) {
        if (http2) {
            serveStreams(
                    pipeline,
                    http2Limits(),
                    stream -> stream.pipeline()
                            .addLast(new Http2StreamFrameToHttpObjectCodec(true), new Requests(opener)));
        } else {
            pipeline.addLast(http1Codec(), new HttpServerKeepAliveHandler(), new Requests(opener));
        }
    }

    static void serveStreams(ChannelPipeline pipeline, Http2Settings limits, Consumer<Channel> setUp) {
        pipeline.addLast(
                Http2FrameCodecBuilder.forServer()
                        .initialSettings(limits)
                        .gracefulShutdownTimeoutMillis(0)
                        // A router resets a stream for each tunnel that it drops, and only the router is admitted.
                        .decoderEnforceMaxRstFramesPerWindow(0, 0)
                        .encoderEnforceMaxRstFramesPerWindow(0, 0)
                        .build(),
                new Http2MultiplexHandler(Channels.initializer(setUp)),
                new Channels.ResetOnFailure());
    }

    static HttpServerCodec http1Codec() {
        return new HttpServerCodec(http1Limits());
    }

    static HttpDecoderConfig http1Limits() {
        return new HttpDecoderConfig().setMaxInitialLineLength(MAX_HEAD_BYTES).setMaxHeaderSize(MAX_HEAD_BYTES);
    }

    static Http2Settings http2Limits() {
        return Http2Settings.defaultSettings().maxHeaderListSize(MAX_HEAD_BYTES);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (!(message instanceof HttpObject part) || part.decoderResult().isFailure()) {
            ReferenceCountUtil.release(message);
            Channels.reset(ctx.channel());
            return;
        }
        if (part instanceof HttpRequest request) {
            try {
                current = opener.open(ctx.channel(), request);
            } catch (Refusal refusal) {
                current = Exchange.ANSWERED;
                ctx.writeAndFlush(refusal.responseTo(request.method()));
            }
        }
        current.accept(part);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        current.writabilityChanged();
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        current.abandon();
    }
}
