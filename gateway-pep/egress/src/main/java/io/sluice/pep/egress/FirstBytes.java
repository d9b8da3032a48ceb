package io.sluice.pep.egress;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.tunnel.Tunnel;

/** The stage that tells TLS from HTTP by the first byte in a tunnel. Confined to the tunnel's event loop. */
final class FirstBytes extends ChannelInboundHandlerAdapter {
    private static final byte TLS_HANDSHAKE_RECORD = 22;

    private final ActorTunnel tunnel;

    private FirstBytes(ActorTunnel tunnel) {
        this.tunnel = tunnel;
    }

    /** Silence closes the tunnel: a protocol in which the server speaks first names no host to authorize. */
    static void await(ActorTunnel tunnel) {
        Tunnel actorSide = tunnel.actorSide();
        actorSide.attach(new FirstBytes(tunnel));
        actorSide.setDeadline(tunnel.gateway().timeouts().firstBytes(), () -> {
            tunnel.recordDenied(
                    Stage.FIRST_BYTES, tunnel.subject(), new DeniedException(Denial.SILENCE, "the Actor sent nothing"));
            actorSide.finish();
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (!bytes.isReadable()) {
            bytes.release();
            return;
        }
        byte first = bytes.getByte(bytes.readerIndex());
        // Passed on before the next stage is attached, so that the tunnel holds the bytes for it.
        tunnel.actorSide().detach();
        ctx.fireChannelRead(bytes);
        if (first == TLS_HANDSHAKE_RECORD) {
            ClientHelloCheck.start(tunnel);
        } else if (first >= 'A' && first <= 'Z') {
            RequestCheck.startCleartext(tunnel);
        } else {
            DeniedException denial = new DeniedException(Denial.MALFORMED, "a tunnel must carry TLS or HTTP");
            tunnel.recordDenied(Stage.FIRST_BYTES, tunnel.subject(), denial).sendAndFinish(tunnel.actorSide());
        }
    }
}
