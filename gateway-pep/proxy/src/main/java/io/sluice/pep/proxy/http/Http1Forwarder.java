package io.sluice.pep.proxy.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.util.ReferenceCountUtil;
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
public final class Http1Forwarder extends ChannelInboundHandlerAdapter {
    private final Tunnel caller;
    private final Router router;
    private final Duration nextRequestLimit;
    private final ArrayDeque<HttpObject> backlog = new ArrayDeque<>(2);
    private @Nullable Exchange exchange;
    private boolean callerEnded;
    private boolean advancing;
    private boolean stopped;

    private Http1Forwarder(Tunnel caller, Router router, Duration nextRequestLimit) {
        this.caller = caller;
        this.router = router;
        this.nextRequestLimit = nextRequestLimit;
    }

    /** The tunnel finishes if, with no exchange under way, no whole request head comes in {@code nextRequestLimit}. */
    public static void serve(Tunnel caller, Router router, Duration nextRequestLimit) {
        Http1Forwarder forwarder = new Http1Forwarder(caller, router, nextRequestLimit);
        caller.attach(forwarder.new Encoder(), new HttpRequestDecoder(Http1Syntax.decoderConfig()), forwarder);
        caller.setDeadline(nextRequestLimit, caller::finish);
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
        if (!caller.isWritable()) {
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
            exchange.abandonOrigin();
        }
    }

    private void onProgress() {
        if (!advancing) {
            advance();
            flushToOrigin();
        }
    }

    private void flushToOrigin() {
        if (exchange != null) {
            exchange.flushToOrigin();
        }
    }

    private void advance() {
        advancing = true;
        boolean moved = true;
        while (moved && !stopped && caller.isOpen()) {
            moved = exchange == null ? beginExchange() : continueExchange(exchange);
        }
        advancing = false;
        if (backlog.isEmpty()) {
            caller.resume();
        } else {
            caller.pause();
        }
    }

    private boolean beginExchange() {
        if (backlog.isEmpty() && callerEnded) {
            caller.finish();
        }
        // A caller that sends requests but reads no answers must not make the answers pile up here.
        if (backlog.isEmpty() || !caller.isWritable()) {
            return false;
        }
        caller.cancelDeadline();
        HttpRequest head = (HttpRequest) backlog.removeFirst();
        exchange = new Exchange(caller, head, this::onProgress);
        exchange.start(router);
        // Only the decoder's stand-in for an unreadable head holds a buffer, and that one is never forwarded.
        ReferenceCountUtil.release(head);
        return true;
    }

    private boolean continueExchange(Exchange current) {
        if (current.isDone()) {
            exchange = null;
            if (current.keepsCaller()) {
                caller.setDeadline(nextRequestLimit, caller::finish);
            } else {
                caller.finish();
            }
            return true;
        }
        if (!backlog.isEmpty() && current.wantsBody()) {
            current.onRequestPart((HttpContent) backlog.removeFirst());
            return true;
        }
        if (backlog.isEmpty() && callerEnded) {
            current.onCallerEnded();
        }
        return current.isDone();
    }

    private final class Encoder extends HttpResponseEncoder {
        @Override
        protected boolean isContentAlwaysEmpty(HttpResponse response) {
            return (exchange != null && exchange.isHead()) || super.isContentAlwaysEmpty(response);
        }
    }
}
