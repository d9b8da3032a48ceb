package io.sluice.standin;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.HttpConversionUtil;
import io.netty.util.ReferenceCountUtil;

/** Makes an HTTP/2 stream look to {@link ConnectPort} as a connection does: a head each way, and then bytes. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class ConnectStream extends ChannelDuplexHandler {
    @Override
    public void channelRead(ChannelHandlerContext ctx, Object frame) throws Http2Exception {
        if (frame instanceof Http2HeadersFrame head) {
            ctx.fireChannelRead(HttpConversionUtil.toHttpRequest(head.stream().id(), head.headers(), true));
        } else if (frame instanceof Http2DataFrame data) {
            ctx.fireChannelRead(data.content());
            if (data.isEndStream()) {
                Channels.finish(ctx.channel());
            }
        } else {
            ReferenceCountUtil.release(frame);
        }
    }

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        if (message instanceof FullHttpResponse response) {
            boolean accepted = response.status().equals(HttpResponseStatus.OK);
            ctx.write(new DefaultHttp2HeadersFrame(HttpConversionUtil.toHttp2Headers(response, true)));
            if (accepted) {
                promise.setSuccess();
            } else {
                ctx.write(new DefaultHttp2DataFrame(response.content(), true), promise);
            }
        } else {
            ctx.write(message instanceof ByteBuf bytes ? new DefaultHttp2DataFrame(bytes) : message, promise);
        }
    }
}
