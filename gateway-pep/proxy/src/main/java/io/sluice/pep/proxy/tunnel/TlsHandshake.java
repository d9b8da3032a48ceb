package io.sluice.pep.proxy.tunnel;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.nio.channels.ClosedChannelException;

/** The stage that waits for a handshake inside a tunnel. Confined to the tunnel's event loop. */
final class TlsHandshake extends ChannelInboundHandlerAdapter {
    private final Tunnel tunnel;
    private final Promise<Tunnel> outcome;

    TlsHandshake(Tunnel tunnel) {
        this.tunnel = tunnel;
        this.outcome = tunnel.eventLoop().newPromise();
        tunnel.onClosed(ending -> {
            if (!outcome.isDone()) {
                outcome.setFailure(new ClosedChannelException());
            }
        });
        outcome.addListener(done -> {
            if (!done.isSuccess()) {
                tunnel.reset();
            }
        });
    }

    Future<Tunnel> outcome() {
        return outcome;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (handshake.isSuccess()) {
                tunnel.detach();
                outcome.trySuccess(tunnel);
            } else {
                outcome.tryFailure(handshake.cause());
            }
        } else if (event instanceof ChannelInputShutdownEvent) {
            outcome.tryFailure(new ClosedChannelException());
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }
}
