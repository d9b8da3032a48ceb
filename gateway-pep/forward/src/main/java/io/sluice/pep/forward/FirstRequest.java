package io.sluice.pep.forward;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.List;

/** The stage that tells a CONNECT from any other request, and leaves it unread. Confined to the client's event loop. */
final class FirstRequest extends ByteToMessageDecoder {
    /** No request is shorter than this. */
    private static final String CONNECT = "CONNECT ";

    private final Tunnel client;
    private final Runnable onConnect;
    private final Runnable onOther;

    private FirstRequest(Tunnel client, Runnable onConnect, Runnable onOther) {
        this.client = client;
        this.onConnect = onConnect;
        this.onOther = onOther;
    }

    static void await(Tunnel client, Duration limit, Runnable onConnect, Runnable onOther) {
        client.attach(new FirstRequest(client, onConnect, onOther));
        client.setDeadline(limit, client::finish);
    }

    @Override
    protected void decode(ChannelHandlerContext ctx, ByteBuf bytes, List<Object> out) {
        if (bytes.readableBytes() >= CONNECT.length() && client.isOpen()) {
            String start = bytes.toString(bytes.readerIndex(), CONNECT.length(), US_ASCII);
            client.detach();
            (start.equals(CONNECT) ? onConnect : onOther).run();
        }
    }
}
