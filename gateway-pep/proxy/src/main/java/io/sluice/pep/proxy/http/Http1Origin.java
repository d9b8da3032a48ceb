package io.sluice.pep.proxy.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An HTTP/1.1 connection to an origin. It is used again only while both sides provably agree where each message ends. */
final class Http1Origin extends OriginConnection {
    private static final Set<HttpMethod> TAKING_A_BODY = Set.of(HttpMethod.POST, HttpMethod.PUT, HttpMethod.PATCH);

    private final Decoder decoder = new Decoder();
    private final Allowance allowance;
    private @Nullable Turn turn;
    private boolean reused;
    private boolean retired;

    Http1Origin(Tunnel tunnel, Allowance allowance) {
        super(tunnel);
        this.allowance = allowance;
        tunnel.attach(new HttpRequestEncoder(), decoder, new Responses());
        tunnel.onClosed(ending -> onGone());
    }

    @Override
    public boolean isBusy() {
        return turn != null;
    }

    @Override
    boolean isMultiplexed() {
        return false;
    }

    @Override
    boolean hasRoom() {
        return turn == null && !retired && tunnel.isWritable();
    }

    @Override
    OriginStream newStream() {
        turn = new Turn();
        return turn;
    }

    @Override
    void closeIdle() {
        retired = true;
        tunnel.finish();
    }

    private void onGone() {
        if (turn == null) {
            closeIdle();
        } else {
            turn.lose(turn.answered ? Loss.CUT_SHORT : reused ? Loss.STALE : Loss.UNANSWERED);
        }
    }

    /** One request's use of the connection. */
    private final class Turn implements OriginStream {
        private @Nullable HttpRequest request;
        private @Nullable Listener listener;
        private boolean over;
        private boolean requestSent;
        private boolean answered;
        private boolean inInterim;
        private boolean reusable = true;

        @Override
        public boolean reserve(int bytes) {
            if (over || allowance.claim(bytes)) {
                return true;
            }
            end();
            tunnel.reset();
            return false;
        }

        @Override
        public void begin(HttpRequest head, Listener next) {
            if (over || !tunnel.isOpen()) {
                abandon();
                next.onLost(Loss.UNSENT);
                return;
            }
            request = head;
            listener = next;
            boolean hasBody = Http1Syntax.hasBody(head);
            // An origin that expects no body and stays open would read it as a request, which nothing has checked.
            if (hasBody && !TAKING_A_BODY.contains(head.method())) {
                head.headers().set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
            }
            reusable = head.protocolVersion().equals(HttpVersion.HTTP_1_1) && HttpUtil.isKeepAlive(head);
            requestSent = !hasBody;
            tunnel.write(hasBody ? head : whole(head));
        }

        @Override
        public void write(HttpContent part) {
            if (over || requestSent) {
                part.release();
            } else {
                requestSent = part instanceof LastHttpContent;
                tunnel.write(part);
            }
        }

        @Override
        public void flush() {
            if (!over) {
                tunnel.flush();
            }
        }

        @Override
        public boolean isWritable() {
            return over || requestSent || tunnel.isWritable();
        }

        @Override
        public void endOutput() {
            if (!over) {
                reusable = false;
                tunnel.endOutput();
            }
        }

        @Override
        public void pause() {
            if (!over) {
                tunnel.pause();
            }
        }

        @Override
        public void resume() {
            if (!over) {
                tunnel.resume();
            }
        }

        @Override
        public void abandon() {
            if (over) {
                return;
            }
            end();
            if (request == null && hasRoom()) {
                becameIdle();
            } else {
                tunnel.reset();
            }
        }

        void lose(Loss loss) {
            end();
            tunnel.reset();
            if (listener != null) {
                listener.onLost(loss);
            }
        }

        boolean isHead() {
            return request != null && request.method().equals(HttpMethod.HEAD);
        }

        void onPart(HttpObject part, HttpRequest asked, Listener told) {
            answered = true;
            if (part instanceof HttpResponse head && switches(asked, head)) {
                end();
                retired = true;
                tunnel.detach();
                told.onSwitched(head, tunnel);
            } else if (!isForwardable(part)) {
                ReferenceCountUtil.release(part);
                lose(Loss.MALFORMED);
            } else if (inInterim) {
                inInterim = !(part instanceof LastHttpContent);
                ReferenceCountUtil.release(part);
            } else if (part instanceof HttpResponse head && Http1Syntax.isInterim(head)) {
                inInterim = true;
                told.onResponsePart(new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1,
                        head.status(),
                        Unpooled.EMPTY_BUFFER,
                        head.headers(),
                        EmptyHttpHeaders.INSTANCE));
            } else {
                if (part instanceof HttpResponse head) {
                    // An origin that answers early may never read the rest of the body.
                    reusable &= requestSent && HttpUtil.isKeepAlive(head) && !Http1Syntax.endsWithClose(asked, head);
                } else if (part instanceof LastHttpContent) {
                    // First, because the end of a response can start the next request before it returns.
                    release();
                }
                told.onResponsePart(part);
            }
        }

        private void release() {
            end();
            reused = true;
            if (!requestSent) {
                tunnel.reset();
            } else if (reusable && !decoder.holdsInput() && !tunnel.holdsInput()) {
                tunnel.resume();
                becameIdle();
            } else {
                closeIdle();
            }
        }

        private void end() {
            over = true;
            turn = null;
            allowance.claim(0);
        }

        /** One write rather than two. */
        private static FullHttpRequest whole(HttpRequest head) {
            return new DefaultFullHttpRequest(
                    head.protocolVersion(),
                    head.method(),
                    head.uri(),
                    Unpooled.EMPTY_BUFFER,
                    head.headers(),
                    EmptyHttpHeaders.INSTANCE);
        }

        private static boolean switches(HttpRequest asked, HttpResponse head) {
            return head.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS)
                    && Http1Syntax.isSound(head)
                    && WebSocket.isNamedIn(asked)
                    && WebSocket.isNamedIn(head);
        }

        private static boolean isForwardable(HttpObject part) {
            return part instanceof HttpResponse head
                    ? Http1Syntax.isSound(head) && !head.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS)
                    : part.decoderResult().isSuccess();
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
            if (turn == null || turn.request == null) {
                // Nobody asked for this, and it must not become the start of the answer to the next request.
                ReferenceCountUtil.release(bytes);
                tunnel.reset();
            } else {
                super.channelRead(ctx, bytes);
            }
        }

        @Override
        protected boolean isContentAlwaysEmpty(HttpMessage response) {
            return (turn != null && turn.isHead()) || super.isContentAlwaysEmpty(response);
        }
    }

    private final class Responses extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object part) {
            if (turn != null && turn.request != null && turn.listener != null) {
                turn.onPart((HttpObject) part, turn.request, turn.listener);
            } else {
                ReferenceCountUtil.release(part);
            }
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            if (turn != null && turn.listener != null) {
                turn.listener.onReadComplete();
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext ctx) {
            if (turn != null && turn.listener != null && tunnel.isWritable()) {
                turn.listener.onWritable();
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                onGone();
            } else {
                ctx.fireUserEventTriggered(event);
            }
        }
    }
}
