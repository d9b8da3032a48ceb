package io.sluice.pep.proxy.listener;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.sluice.pep.proxy.http.Http1Syntax;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.function.Consumer;

/** The stage that reads the one HTTP/1.1 CONNECT at the start of a connection. Confined to the tunnel's event loop. */
public final class Http1Connect extends SimpleChannelInboundHandler<HttpRequest> {
    private static final byte[] OPENED = "HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII);

    private final Tunnel tunnel;
    private final Consumer<ConnectRequest> onRequest;
    private final Consumer<RefusedException> onMalformed;

    private Http1Connect(Tunnel tunnel, Consumer<ConnectRequest> onRequest, Consumer<RefusedException> onMalformed) {
        this.tunnel = tunnel;
        this.onRequest = onRequest;
        this.onMalformed = onMalformed;
    }

    /** Anything but a CONNECT is refused here, and a peer that takes longer than {@code limit} is closed on. */
    public static void read(
            Tunnel tunnel, Duration limit, Consumer<ConnectRequest> onRequest, Consumer<RefusedException> onMalformed) {
        tunnel.attach(
                new HttpRequestDecoder(Http1Syntax.decoderConfig()), new Http1Connect(tunnel, onRequest, onMalformed));
        tunnel.setDeadline(limit, tunnel::finish);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, HttpRequest head) {
        if (!tunnel.isOpen()) {
            return;
        }
        tunnel.detach();
        try {
            onRequest.accept(new Request(tunnel, ConnectTarget.port(head), head.headers()));
        } catch (RefusedException refusal) {
            onMalformed.accept(refusal);
            refusal.sendAndFinish(tunnel);
        }
    }

    private record Request(Tunnel tunnel, int port, HttpHeaders headers) implements ConnectRequest {
        @Override
        public void accept() {
            tunnel.write(Unpooled.wrappedBuffer(OPENED));
            tunnel.flush();
        }

        @Override
        public void refuse(RefusedException refusal) {
            refusal.sendAndFinish(tunnel);
        }
    }
}
