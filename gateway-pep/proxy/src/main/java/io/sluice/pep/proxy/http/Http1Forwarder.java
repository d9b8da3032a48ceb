package io.sluice.pep.proxy.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.sluice.pep.proxy.tunnel.Draining;
import io.sluice.pep.proxy.tunnel.Relay;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The stage that serves HTTP/1.1 on a tunnel, as a series of exchanges. Confined to the tunnel's event loop.
 *
 * <p>A pipelined request is routed only when its turn comes, so it gets the decision in force at that moment. Input is
 * paused while anything waits, which keeps the backlog to what one read held.
 */
public final class Http1Forwarder extends ChannelInboundHandlerAdapter implements Caller {
    private final Tunnel tunnel;
    private final Router router;
    private final Duration nextRequestLimit;
    private final ArrayDeque<HttpObject> backlog = new ArrayDeque<>(2);
    private @Nullable Exchange exchange;
    private boolean http11;
    private boolean keepsAlive;
    private boolean callerEnded;
    private boolean draining;
    private boolean advancing;
    private boolean stopped;

    private Http1Forwarder(Tunnel tunnel, Router router, Duration nextRequestLimit) {
        this.tunnel = tunnel;
        this.router = router;
        this.nextRequestLimit = nextRequestLimit;
    }

    /** As {@link HttpForwarder#serveCleartext}, for a tunnel that is not to carry HTTP/2. */
    public static void serve(Tunnel tunnel, Router router, Duration nextRequestLimit) {
        Http1Forwarder forwarder = new Http1Forwarder(tunnel, router, nextRequestLimit);
        tunnel.attach(forwarder.new Encoder(), new HttpRequestDecoder(Http1Syntax.decoderConfig()), forwarder);
        tunnel.setDeadline(nextRequestLimit, tunnel::finish);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object part) {
        backlog.addLast((HttpObject) part);
        advance();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        flushToOrigin();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (!tunnel.isWritable()) {
            return;
        }
        if (exchange == null) {
            onProgress();
        } else {
            exchange.onCallerWritable();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            callerEnded = true;
            onProgress();
        } else if (event instanceof Draining) {
            draining = true;
            onProgress();
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        stopped = true;
        while (!backlog.isEmpty()) {
            ReferenceCountUtil.release(backlog.removeFirst());
        }
        if (exchange != null) {
            exchange.abandon();
        }
    }

    @Override
    public void waitAtMost(Duration limit, Runnable giveUp) {
        tunnel.setDeadline(limit, giveUp);
    }

    @Override
    public void stopWaiting() {
        tunnel.cancelDeadline();
    }

    @Override
    public boolean speaksHttp2() {
        return false;
    }

    @Override
    public boolean isOpen() {
        return !stopped && tunnel.isOpen();
    }

    @Override
    public boolean isWritable() {
        return tunnel.isWritable();
    }

    @Override
    public void write(HttpObject part) {
        if (part instanceof HttpResponse head && exchange != null) {
            if (!Http1Syntax.isInterim(head)) {
                frame(head, exchange);
            } else if (!http11) {
                // An HTTP/1.0 caller would take it for the final response.
                return;
            }
        }
        tunnel.write(part);
    }

    @Override
    public void flush() {
        tunnel.flush();
    }

    @Override
    public void switchTo(Tunnel origin, HttpResponse head) {
        // RFC 6455 has a client wait for this answer. What one sent early has been read as HTTP, and is lost.
        if (!backlog.isEmpty() || callerEnded) {
            tunnel.reset();
        }
        tunnel.write(head);
        tunnel.write(LastHttpContent.EMPTY_LAST_CONTENT);
        tunnel.flush();
        Relay.between(tunnel, origin);
    }

    @Override
    public void reset() {
        tunnel.reset();
    }

    @Override
    public void onProgress() {
        if (!advancing) {
            advance();
            flushToOrigin();
        }
    }

    private void frame(HttpResponse head, Exchange current) {
        if (!http11) {
            head.headers().remove(HttpHeaderNames.TRANSFER_ENCODING);
        }
        if (head instanceof FullHttpResponse whole && Http1Syntax.endsWithClose(current.head(), head)) {
            HttpUtil.setContentLength(head, whole.content().readableBytes());
        }
        // After an early answer the caller may or may not send the rest of its body.
        keepsAlive = keepsAlive
                && !draining
                && !current.isBroken()
                && !Http1Syntax.endsWithClose(current.head(), head)
                && (current.hasRequestEnded() || !Http1Syntax.hasBody(current.head()));
        HttpUtil.setKeepAlive(head, keepsAlive);
    }

    private void flushToOrigin() {
        if (exchange != null) {
            exchange.flushToOrigin();
        }
    }

    private void advance() {
        advancing = true;
        boolean moved = true;
        while (moved && isOpen()) {
            moved = exchange == null ? beginExchange() : continueExchange(exchange);
        }
        advancing = false;
        if (stopped) {
            return;
        }
        if (backlog.isEmpty()) {
            tunnel.resume();
        } else {
            tunnel.pause();
        }
    }

    private boolean beginExchange() {
        // A client retries on a kept connection that closes, but not on a new one, so a drain spares the first request.
        if (backlog.isEmpty() && (callerEnded || (draining && keepsAlive))) {
            tunnel.finish();
        }
        // A caller that sends requests but reads no answers must not make the answers pile up here.
        if (backlog.isEmpty() || !tunnel.isWritable()) {
            return false;
        }
        tunnel.cancelDeadline();
        HttpRequest head = (HttpRequest) backlog.removeFirst();
        http11 = head.protocolVersion().equals(HttpVersion.HTTP_1_1);
        keepsAlive = http11 && HttpUtil.isKeepAlive(head);
        exchange = new Exchange(this, head);
        exchange.start(router);
        // Only the decoder's stand-in for an unreadable head holds a buffer, and that one is never forwarded.
        ReferenceCountUtil.release(head);
        return true;
    }

    private boolean continueExchange(Exchange current) {
        if (current.isAnswered() && (!keepsAlive || current.isBroken())) {
            exchange = null;
            tunnel.finish();
        } else if (current.isAnswered() && current.hasRequestEnded()) {
            exchange = null;
            tunnel.setDeadline(nextRequestLimit, tunnel::finish);
        } else if (!backlog.isEmpty() && current.wantsBody()) {
            current.onRequestPart((HttpContent) backlog.removeFirst());
        } else if (backlog.isEmpty() && callerEnded) {
            current.onCallerEnded();
            return current.isAnswered();
        } else {
            return false;
        }
        return true;
    }

    private final class Encoder extends HttpResponseEncoder {
        @Override
        protected boolean isContentAlwaysEmpty(HttpResponse response) {
            return (exchange != null && exchange.head().method().equals(HttpMethod.HEAD))
                    || super.isContentAlwaysEmpty(response);
        }
    }
}
