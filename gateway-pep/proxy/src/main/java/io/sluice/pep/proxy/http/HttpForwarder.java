package io.sluice.pep.proxy.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.Http2Headers;
import io.sluice.pep.proxy.http2.Http2Session;
import io.sluice.pep.proxy.http2.Stream;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.List;

/** Serves HTTP on a tunnel, in whichever version the caller speaks, and forwards each request as a router says. */
public final class HttpForwarder {
    private static final int MAX_STREAMS = 100;

    /** How HTTP/2's preface begins. No method of HTTP/1.1 does. */
    private static final ByteBuf PREFACE =
            Unpooled.wrappedBuffer("PRI ".getBytes(UTF_8)).asReadOnly();

    private HttpForwarder() {}

    /**
     * Serves the version that the tunnel's TLS handshake chose. The tunnel finishes if, with no exchange under way, no
     * whole request head comes in {@code nextRequestLimit}.
     */
    public static void serveAgreed(Tunnel tunnel, Router router, Duration nextRequestLimit) {
        serve(tunnel, tunnel.agreedOnHttp2(), router, nextRequestLimit);
    }

    /** As {@link #serveAgreed}, but tells the version from the first bytes. */
    public static void serveCleartext(Tunnel tunnel, Router router, Duration nextRequestLimit) {
        tunnel.attach(new ByteToMessageDecoder() {
            @Override
            protected void decode(ChannelHandlerContext ctx, ByteBuf input, List<Object> out) {
                int seen = Math.min(input.readableBytes(), PREFACE.readableBytes());
                boolean http2 = ByteBufUtil.equals(input, input.readerIndex(), PREFACE, 0, seen);
                if (tunnel.isOpen() && (!http2 || seen == PREFACE.readableBytes())) {
                    serve(tunnel, http2, router, nextRequestLimit);
                }
            }
        });
        tunnel.setDeadline(nextRequestLimit, tunnel::finish);
    }

    private static void serve(Tunnel tunnel, boolean http2, Router router, Duration nextRequestLimit) {
        if (!http2) {
            Http1Forwarder.serve(tunnel, router, nextRequestLimit);
            return;
        }
        Http2Session.serve(tunnel, MAX_STREAMS, nextRequestLimit, new Http2Session.Service() {
            @Override
            public void onRequest(Stream stream, Http2Headers headers, boolean end) {
                Http2Caller.serve(stream, headers, end, router);
            }

            @Override
            public void onMalformed(String reason) {
                router.onMalformed(new RefusedException(HttpResponseStatus.BAD_REQUEST, reason));
            }
        });
    }
}
