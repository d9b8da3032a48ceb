package io.sluice.bench.egress;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.util.ReferenceCountUtil;

/** Makes an HTTP/2 stream carry bytes as a socket does. Confined to the stream's event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Each write reports to the promise that it is given.
final class StreamBytes extends ChannelDuplexHandler {
    private boolean ended;

    @Override
    public void channelRead(ChannelHandlerContext context, Object frame) {
        if (frame instanceof Http2DataFrame data) {
            context.fireChannelRead(data.content());
        } else {
            ReferenceCountUtil.release(frame);
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
        context.write(new DefaultHttp2DataFrame((ByteBuf) bytes), promise);
    }

    /** Ends this side, and leaves the stream to close when the gateway ends its own. Netty would reset it. */
    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
        if (ended) {
            promise.setSuccess();
        } else {
            ended = true;
            context.writeAndFlush(new DefaultHttp2DataFrame(true), promise);
        }
    }
}
