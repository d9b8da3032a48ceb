package io.sluice.pep.proxy.tunnel;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;

/** Passes one tunnel's input to another, unread and uncopied, no faster than the other's peer takes it. */
public final class Relay extends ChannelInboundHandlerAdapter {
    private final Tunnel source;
    private final Tunnel sink;

    private Relay(Tunnel source, Tunnel sink) {
        this.source = source;
        this.sink = sink;
    }

    /** Joins two tunnels of one event loop. A half-close or a reset of either is passed on to the other. */
    public static void between(Tunnel one, Tunnel other) {
        new Relay(one, other).start();
        new Relay(other, one).start();
    }

    private void start() {
        source.attach(this);
        source.onClosed(ending -> {
            if (ending == Tunnel.Ending.CLEAN) {
                sink.finish();
            } else {
                sink.reset();
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object bytes) {
        sink.write(bytes);
        if (!sink.isWritable()) {
            source.pause();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        sink.flush();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (source.isWritable()) {
            sink.resume();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            sink.endOutput();
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }
}
