package io.sluice.pep.proxy.http;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, streamed in both directions at once, between any two HTTP versions. Confined to the
 * caller's event loop.
 *
 * <p>The response goes from AWAITED to SENT, through STREAMING unless it comes in one piece. Only while it is AWAITED
 * may the request be sent again, and then only if no origin can have acted on it or if acting twice does no harm.
 */
final class Exchange implements OriginStream.Listener {
    private enum Response {
        AWAITED,
        STREAMING,
        SENT
    }

    private static final Set<HttpMethod> IDEMPOTENT = Set.of(
            HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS, HttpMethod.TRACE, HttpMethod.PUT, HttpMethod.DELETE);

    private static final int MAX_FAILURES = 3;

    private final Caller caller;
    private final HttpRequest head;
    private final HeldBody held = new HeldBody();
    private @Nullable Route route;
    private @Nullable Future<OriginStream> opening;
    private @Nullable OriginStream origin;
    private Response response = Response.AWAITED;
    private int failures;
    private boolean waiting;
    private boolean awaitsContinue;
    private boolean requestEnded;
    private boolean halfClosed;
    private boolean broken;

    Exchange(Caller caller, HttpRequest head) {
        this.caller = caller;
        this.head = head;
    }

    void start(Router router) {
        String authority;
        try {
            Http1Syntax.check(head);
            requireNoUpgrade(router);
            authority = RequestTarget.normalize(head);
        } catch (RefusedException refusal) {
            router.onMalformed(refusal);
            fail(refusal);
            return;
        }
        awaitsContinue = head.headers().containsValue(HttpHeaderNames.EXPECT, HttpHeaderValues.CONTINUE, true);
        boolean webSocket = WebSocket.isAskedBy(head);
        HopByHop.strip(head.headers());
        if (webSocket) {
            WebSocket.nameIn(head);
        }
        // An origin that turns an expectation down may assume that no body follows, and read it as a request.
        head.headers().remove(HttpHeaderNames.EXPECT);
        try {
            route = router.route(head, authority, caller.speaksHttp2());
            open(route, IDEMPOTENT.contains(head.method()) && HeldBody.fits(head) ? Reuse.ANY : Reuse.RECENT);
        } catch (RefusedException refusal) {
            refuse(refusal);
        }
    }

    HttpRequest head() {
        return head;
    }

    boolean wantsBody() {
        return !requestEnded && (origin == null ? isAnswered() : origin.isWritable());
    }

    boolean hasRequestEnded() {
        return requestEnded;
    }

    boolean isAnswered() {
        return response == Response.SENT;
    }

    /** Whether it failed in a way that leaves the caller's next byte with no one meaning. */
    boolean isBroken() {
        return broken;
    }

    void onRequestPart(HttpContent part) {
        if (part.decoderResult().isFailure()) {
            part.release();
            fail(new RefusedException(HttpResponseStatus.BAD_REQUEST, "the request body is not well-formed"));
            return;
        }
        requestEnded = part instanceof LastHttpContent;
        if (origin == null) {
            part.release();
        } else {
            held.add(part);
            origin.write(part);
            if (requestEnded) {
                limitWaitForResponse();
            }
        }
    }

    /** The caller has half-closed, and everything that it sent has been passed to this exchange. */
    void onCallerEnded() {
        if (!requestEnded) {
            fail(new RefusedException(HttpResponseStatus.BAD_REQUEST, "the request body was cut short"));
        } else if (origin != null) {
            halfClosed = true;
            origin.endOutput();
        }
    }

    void onCallerWritable() {
        if (origin != null) {
            origin.resume();
        }
    }

    void flushToOrigin() {
        if (origin != null) {
            origin.flush();
        }
    }

    /** Lets go of the origin and the route, at whatever step they are. */
    void abandon() {
        Future<OriginStream> cancelled = opening;
        opening = null;
        route = null;
        held.drop();
        stopWaiting();
        abandonOrigin();
        if (cancelled != null) {
            cancelled.cancel(false);
        }
    }

    @Override
    public void onResponsePart(HttpObject part) {
        if (route != null && !route.passes(part)) {
            ReferenceCountUtil.release(part);
            abandonOrigin();
            onLost(Loss.TURNED_AWAY);
            return;
        }
        held.drop();
        if (part instanceof HttpResponse responseHead) {
            HopByHop.strip(responseHead.headers());
            responseHead.setProtocolVersion(HttpVersion.HTTP_1_1);
            response = Http1Syntax.isInterim(responseHead) ? Response.AWAITED : Response.STREAMING;
            if (response == Response.STREAMING) {
                stopWaiting();
            }
        }
        if (response == Response.STREAMING && part instanceof LastHttpContent) {
            sendLast(part);
            return;
        }
        caller.write(part);
        if (origin != null && !caller.isWritable()) {
            origin.pause();
        }
    }

    @Override
    public void onSwitched(HttpResponse responseHead, Tunnel connection) {
        boolean passes = route != null && route.passes(responseHead) && caller.isOpen();
        response = Response.SENT;
        abandon();
        if (passes) {
            HopByHop.strip(responseHead.headers());
            WebSocket.nameIn(responseHead);
            caller.switchTo(connection, responseHead);
        } else {
            connection.reset();
            caller.reset();
        }
    }

    @Override
    public void onReadComplete() {
        caller.flush();
    }

    @Override
    public void onWritable() {
        caller.onProgress();
    }

    @Override
    public void onLost(Loss loss) {
        origin = null;
        if (route == null || !caller.isOpen()) {
            abandon();
        } else if (!wasCancelled(loss) && route.retriesAfter(loss) && canRepeatAfter(loss)) {
            open(route, Reuse.NONE);
            caller.onProgress();
        } else {
            fail(loss.toRefusal());
        }
    }

    private void limitWaitForResponse() {
        Duration limit = route == null ? null : route.responseLimit();
        if (limit != null && response == Response.AWAITED) {
            waiting = true;
            caller.waitAtMost(
                    limit,
                    () -> fail(new RefusedException(HttpResponseStatus.GATEWAY_TIMEOUT, "no response came in time")));
        }
    }

    /** Only once, since the caller's next limit is not this exchange's to lift. */
    private void stopWaiting() {
        if (waiting) {
            waiting = false;
            caller.stopWaiting();
        }
    }

    /** An origin may take a half-close to mean "cancel". Its leaving is then no failure, and nobody wants a repeat. */
    private boolean wasCancelled(Loss loss) {
        return halfClosed && loss != Loss.UNSENT && loss != Loss.TURNED_AWAY;
    }

    /** Being turned away is no failure: it is how a route finds its way, and the route limits its own search. */
    private boolean canRepeatAfter(Loss loss) {
        if (loss == Loss.TURNED_AWAY) {
            return held.isWhole();
        }
        failures++;
        return held.isWhole() && failures < MAX_FAILURES && (loss == Loss.UNSENT || IDEMPOTENT.contains(head.method()));
    }

    private void requireNoUpgrade(Router router) throws RefusedException {
        // Netty reads 8 bytes of body, which no length announces, after the keys of an early WebSocket draft.
        if (head.method().equals(HttpMethod.CONNECT)
                || (head.headers().contains(HttpHeaderNames.UPGRADE) && !router.takesUpgrades())
                || head.headers().contains(HttpHeaderNames.SEC_WEBSOCKET_KEY1)) {
            throw new RefusedException(HttpResponseStatus.FORBIDDEN, "CONNECT and this upgrade are not allowed here");
        }
    }

    private void open(Route way, Reuse reuse) {
        Future<OriginStream> attempt = way.open(reuse);
        opening = attempt;
        if (attempt.isDone()) {
            onOpened(attempt);
        } else {
            attempt.addListener(opened -> onOpened(attempt));
        }
    }

    private void onOpened(Future<OriginStream> attempt) {
        opening = null;
        if (route == null || !caller.isOpen()) {
            origin = attempt.getNow();
            abandon();
        } else if (attempt.isSuccess()) {
            send(attempt.getNow());
        } else {
            refuse(
                    attempt.cause() instanceof RefusedException refusal
                            ? refusal
                            : new RefusedException(HttpResponseStatus.BAD_GATEWAY, "the origin could not be reached"));
        }
    }

    private void send(OriginStream stream) {
        if (awaitsContinue) {
            awaitsContinue = false;
            caller.write(new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE, Unpooled.EMPTY_BUFFER));
            caller.flush();
        }
        origin = stream;
        stream.begin(head, this);
        held.sendTo(stream);
        caller.onProgress();
    }

    private void abandonOrigin() {
        OriginStream abandoned = origin;
        origin = null;
        if (abandoned != null) {
            abandoned.abandon();
        }
    }

    /** Gives up. The caller learns why if its response has not begun, and sees a reset if it is part-way through. */
    private void fail(RefusedException reason) {
        broken = true;
        if (response == Response.AWAITED) {
            refuse(reason);
            return;
        }
        abandon();
        if (response == Response.STREAMING) {
            caller.reset();
        }
        caller.onProgress();
    }

    void refuse(RefusedException refusal) {
        sendLast(refusal.toResponse());
    }

    private void sendLast(HttpObject part) {
        response = Response.SENT;
        abandon();
        caller.write(part);
        caller.flush();
        caller.onProgress();
    }
}
