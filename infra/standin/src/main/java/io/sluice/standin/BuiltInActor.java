package io.sluice.standin;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.sluice.api.name.ActorName;
import java.util.List;

/** The built-in Actor at the end of a tunnel, where only the first bytes tell h2c from HTTP/1.1. */
final class BuiltInActor extends ByteToMessageDecoder {
    // "PRI ", with which HTTP/2's preface begins.
    private static final int PREFACE_START = 0x50524920;

    private final ActorName actor;

    BuiltInActor(ActorName actor) {
        this.actor = actor;
    }

    @Override
    protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
        if (in.readableBytes() >= Integer.BYTES) {
            Requests.serve(
                    ctx.pipeline(),
                    in.getInt(in.readerIndex()) == PREFACE_START,
                    // The visit is the tunnel's, and outlasts each request.
                    (front, request) -> new Greeting(front, actor, request.method(), () -> {}));
            ctx.pipeline().remove(this);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        Channels.reset(ctx.channel());
    }
}
