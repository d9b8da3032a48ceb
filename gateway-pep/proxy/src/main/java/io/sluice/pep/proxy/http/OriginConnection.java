package io.sluice.pep.proxy.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.sluice.pep.proxy.tunnel.Tunnel;
import org.jspecify.annotations.Nullable;

/** An HTTP/1.1 connection to an origin, which serves one exchange at a time. Confined to its tunnel's event loop. */
public final class OriginConnection {
    private final Tunnel tunnel;
    private final Decoder decoder = new Decoder();
    private @Nullable Exchange exchange;
    private boolean reused;
    private boolean retired;
    private boolean leftOver;

    public OriginConnection(Tunnel tunnel) {
        this.tunnel = tunnel;
        tunnel.attach(new HttpRequestEncoder(), decoder, new Responses());
        tunnel.onClosed(ending -> onLost());
    }

    /** Whether it can take a request now. */
    public boolean isIdle() {
        return exchange == null && !retired && tunnel.isWritable();
    }

    /** Closes cleanly between exchanges, and with a reset during one. */
    public void close() {
        retired = true;
        if (exchange == null) {
            tunnel.finish();
        } else {
            tunnel.reset();
        }
    }

    Tunnel tunnel() {
        return tunnel;
    }

    boolean isReused() {
        return reused;
    }

    void begin(Exchange next) {
        exchange = next;
    }

    /** Ends an exchange whose request and response were both complete. */
    void release(boolean reusable) {
        exchange = null;
        reused = true;
        if (reusable && !leftOver) {
            tunnel.resume();
        } else {
            close();
        }
    }

    /** Ends an exchange that was not complete. */
    void abandon() {
        exchange = null;
        tunnel.reset();
    }

    private void onLost() {
        if (exchange == null) {
            close();
        } else {
            exchange.onOriginLost();
        }
    }

    private final class Decoder extends HttpResponseDecoder {
        Decoder() {
            super(Http1Syntax.decoderConfig());
        }

        boolean holdsInput() {
            return actualReadableBytes() > 0;
        }

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object bytes) throws Exception {
            if (exchange == null) {
                // Nobody asked for this, and it must not become the start of the answer to the next request.
                ReferenceCountUtil.release(bytes);
                tunnel.reset();
            } else {
                super.channelRead(ctx, bytes);
            }
        }

        @Override
        protected boolean isContentAlwaysEmpty(HttpMessage response) {
            return (exchange != null && exchange.isHead()) || super.isContentAlwaysEmpty(response);
        }
    }

    private final class Responses extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object part) {
            if (exchange == null) {
                ReferenceCountUtil.release(part);
                return;
            }
            if (part instanceof LastHttpContent) {
                // Noted first, because the end of a response can start the next request before it returns.
                leftOver = decoder.holdsInput() || tunnel.holdsInput();
            }
            exchange.onResponsePart((HttpObject) part);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            if (exchange != null) {
                exchange.flushToCaller();
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext ctx) {
            if (exchange != null && tunnel.isWritable()) {
                exchange.onOriginWritable();
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                onLost();
            } else {
                ctx.fireUserEventTriggered(event);
            }
        }
    }
}
