package io.sluice.pep.proxy.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.http2.Stream;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The exchange on one stream that a caller opened. Confined to the stream's event loop. */
final class Http2Caller implements Caller, Stream.Listener {
    private final Stream stream;
    private final Exchange exchange;
    private @Nullable Future<?> responseDeadline;
    private boolean endAwaitsOrigin;

    private Http2Caller(Stream stream, HttpRequest head, boolean end) {
        this.stream = stream;
        this.exchange = new Exchange(this, head);
        this.endAwaitsOrigin = end;
    }

    static void serve(Stream stream, Http2Headers headers, boolean end, Router router) {
        Http2Caller caller = new Http2Caller(stream, Http2Messages.toRequest(headers, end), end);
        stream.listen(caller);
        try {
            router.onStreamOpened();
        } catch (RefusedException refusal) {
            caller.exchange.refuse(refusal);
            return;
        }
        stream.whenClosed(router::onStreamClosed);
        caller.exchange.start(router);
    }

    @Override
    public void waitAtMost(Duration limit, Runnable giveUp) {
        responseDeadline = stream.eventLoop().schedule(giveUp, limit.toNanos(), NANOSECONDS);
    }

    @Override
    public void stopWaiting() {
        if (responseDeadline != null) {
            responseDeadline.cancel(false);
            responseDeadline = null;
        }
    }

    @Override
    public boolean speaksHttp2() {
        return true;
    }

    @Override
    public boolean isOpen() {
        return stream.isOpen();
    }

    @Override
    public boolean isWritable() {
        return stream.isWritable();
    }

    @Override
    public void write(HttpObject part) {
        if (!(part instanceof HttpResponse head)) {
            Http2Messages.write((HttpContent) part, stream);
        } else if (!(part instanceof FullHttpResponse whole) || Http1Syntax.isInterim(head)) {
            stream.write(Http2Messages.fromResponse(head), false);
        } else {
            // gRPC reads its status from a lone frame of headers only if that frame ends the stream.
            boolean bodiless =
                    !whole.content().isReadable() || exchange.head().method().equals(HttpMethod.HEAD);
            stream.write(Http2Messages.fromResponse(head), bodiless);
            stream.write(whole.content(), true);
        }
    }

    @Override
    public void flush() {
        stream.flush();
    }

    /** HTTP/2 cannot carry the headers that ask for it. */
    @Override
    public void switchTo(Tunnel origin, HttpResponse head) {
        origin.reset();
        reset();
    }

    @Override
    public void reset() {
        stream.reset(Http2Error.INTERNAL_ERROR);
    }

    @Override
    public void onProgress() {
        if (exchange.isAnswered()) {
            stream.finish();
            return;
        }
        if (exchange.wantsBody()) {
            if (endAwaitsOrigin) {
                endAwaitsOrigin = false;
                exchange.onRequestPart(LastHttpContent.EMPTY_LAST_CONTENT);
            }
            stream.resume();
        } else {
            stream.pause();
        }
        exchange.flushToOrigin();
    }

    @Override
    public void onHeaders(Http2Headers trailers, boolean end) {
        forward(Http2Messages.toTrailers(trailers));
    }

    @Override
    public void onData(ByteBuf data, boolean end) {
        forward(Http2Messages.toPart(data, end));
    }

    @Override
    public void onReadComplete() {
        exchange.flushToOrigin();
    }

    @Override
    public void onWritable() {
        exchange.onCallerWritable();
    }

    @Override
    public void onBreak(Stream.Break how) {
        stream.reset(Http2Error.CANCEL);
        exchange.abandon();
    }

    private void forward(HttpContent part) {
        exchange.onRequestPart(part);
        if (!exchange.wantsBody()) {
            stream.pause();
        }
    }
}
