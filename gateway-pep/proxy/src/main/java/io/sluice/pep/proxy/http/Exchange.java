package io.sluice.pep.proxy.http;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_GATEWAY;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;

import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, streamed in both directions at once. Confined to the caller's event loop.
 *
 * <p>It deals in decoded HTTP objects, and leaves the caller's wire format and the order of requests to its owner.
 */
final class Exchange {
    /** AWAITED and INTERIM alternate, once for each 1xx. Either leads to STREAMING or SENT, and STREAMING to SENT. */
    private enum Response {
        AWAITED,
        INTERIM,
        STREAMING,
        SENT
    }

    private static final Set<HttpMethod> TAKING_A_BODY = Set.of(HttpMethod.POST, HttpMethod.PUT, HttpMethod.PATCH);

    private final Tunnel caller;
    private final HttpRequest head;
    private final Runnable onProgress;
    private final boolean http11;
    private @Nullable OriginConnection origin;
    private Response response = Response.AWAITED;
    private boolean awaitsContinue;
    private boolean requestSent;
    private boolean originAnswered;
    private boolean keepCaller;
    private boolean keepOrigin = true;

    /** {@code onProgress} runs when {@link #wantsBody} or {@link #isDone} may have become true. */
    Exchange(Tunnel caller, HttpRequest head, Runnable onProgress) {
        this.caller = caller;
        this.head = head;
        this.onProgress = onProgress;
        this.http11 = head.protocolVersion().equals(HttpVersion.HTTP_1_1);
    }

    void start(Router router) {
        String authority;
        try {
            Http1Syntax.check(head);
            requireNoUpgrade();
            authority = RequestTarget.normalize(head);
        } catch (RefusedException refusal) {
            router.onMalformed();
            refuse(refusal);
            return;
        }
        keepCaller = http11 && HttpUtil.isKeepAlive(head);
        awaitsContinue =
                http11 && head.headers().containsValue(HttpHeaderNames.EXPECT, HttpHeaderValues.CONTINUE, true);
        HopByHop.strip(head.headers());
        keepBodyFromPassingForARequest();
        Future<OriginConnection> route = router.route(head, authority);
        route.addListener(routed -> onRouted(route));
    }

    boolean isHead() {
        return head.method().equals(HttpMethod.HEAD);
    }

    boolean wantsBody() {
        return !requestSent
                && (origin == null ? response == Response.SENT : origin.tunnel().isWritable());
    }

    boolean isDone() {
        return response == Response.SENT && (requestSent || !keepCaller);
    }

    /** Whether the caller's connection can carry another request once this one is done. */
    boolean keepsCaller() {
        return keepCaller;
    }

    void onRequestPart(HttpContent part) {
        if (part.decoderResult().isFailure()) {
            part.release();
            fail(new RefusedException(BAD_REQUEST, "the request body is not well-formed"));
            return;
        }
        requestSent = part instanceof LastHttpContent;
        if (origin == null) {
            part.release();
        } else {
            origin.tunnel().write(part);
            releaseOriginIfDone();
        }
    }

    /** The caller has half-closed, and everything that it sent has been passed to this exchange. */
    void onCallerEnded() {
        if (!requestSent) {
            fail(new RefusedException(BAD_REQUEST, "the request body was cut short"));
        } else if (origin != null) {
            // Passed on, because only the origin can say whether it means "cancel" or "that is all".
            keepOrigin = false;
            origin.tunnel().endOutput();
        }
    }

    void onCallerWritable() {
        if (origin != null) {
            origin.tunnel().resume();
        }
    }

    void onOriginWritable() {
        onProgress.run();
    }

    void flushToOrigin() {
        if (origin != null) {
            origin.tunnel().flush();
        }
    }

    void flushToCaller() {
        caller.flush();
    }

    void abandonOrigin() {
        OriginConnection abandoned = origin;
        origin = null;
        if (abandoned != null) {
            abandoned.abandon();
        }
    }

    void onResponsePart(HttpObject part) {
        originAnswered = true;
        if (response == Response.SENT || !isForwardable(part)) {
            ReferenceCountUtil.release(part);
            fail(new RefusedException(BAD_GATEWAY, "the origin's response is not well-formed HTTP/1.1"));
            return;
        }
        if (part instanceof HttpResponse responseHead) {
            prepare(responseHead);
        }
        // An HTTP/1.0 caller would take an interim response for the final one.
        if (http11 || response != Response.INTERIM) {
            caller.write(part);
        }
        if (part instanceof LastHttpContent) {
            onEndOfResponse();
        } else if (origin != null && !caller.isWritable()) {
            origin.tunnel().pause();
        }
    }

    void onOriginLost() {
        if (origin != null && origin.isReused() && !originAnswered) {
            // The origin closed an idle connection as the request set out. Closing without a word shows the caller the
            // same race, and the caller knows whether its request is safe to repeat.
            response = Response.SENT;
        }
        fail(new RefusedException(BAD_GATEWAY, "the origin closed the connection without answering"));
    }

    private void requireNoUpgrade() throws RefusedException {
        // Netty reads 8 bytes of body, which no length announces, after the keys of an early WebSocket draft.
        if (head.method().equals(HttpMethod.CONNECT)
                || head.headers().contains(HttpHeaderNames.UPGRADE)
                || head.headers().contains(HttpHeaderNames.SEC_WEBSOCKET_KEY1)) {
            throw new RefusedException(FORBIDDEN, "upgrades and CONNECT are not allowed inside a tunnel");
        }
    }

    /** An origin that expects no body and stays open would read the body as a request, which nothing has checked. */
    private void keepBodyFromPassingForARequest() {
        // An origin that turns an expectation down may assume that no body follows.
        head.headers().remove(HttpHeaderNames.EXPECT);
        if (Http1Syntax.hasBody(head) && !TAKING_A_BODY.contains(head.method())) {
            keepOrigin = false;
            head.headers().set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        }
    }

    private void onRouted(Future<OriginConnection> route) {
        if (!caller.isOpen()) {
            return;
        }
        if (route.isSuccess()) {
            OriginConnection connection = route.getNow();
            origin = connection;
            connection.begin(this);
            if (awaitsContinue) {
                caller.write(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
                caller.flush();
            }
            connection.tunnel().write(head);
        } else {
            // A caller that awaits 100 Continue may or may not send its body now, so the next byte has no one meaning.
            keepCaller &= !Http1Syntax.hasBody(head);
            refuse(
                    route.cause() instanceof RefusedException refusal
                            ? refusal
                            : new RefusedException(BAD_GATEWAY, "the origin could not be reached"));
        }
        onProgress.run();
    }

    private static boolean isForwardable(HttpObject part) {
        return part instanceof HttpResponse responseHead
                ? Http1Syntax.isSound(responseHead)
                        && responseHead.status().code() != HttpResponseStatus.SWITCHING_PROTOCOLS.code()
                : part.decoderResult().isSuccess();
    }

    private void prepare(HttpResponse responseHead) {
        boolean originStays = HttpUtil.isKeepAlive(responseHead);
        HopByHop.strip(responseHead.headers());
        responseHead.setProtocolVersion(HttpVersion.HTTP_1_1);
        if (responseHead.status().codeClass() == HttpStatusClass.INFORMATIONAL) {
            response = Response.INTERIM;
            return;
        }
        response = Response.STREAMING;
        if (!http11) {
            responseHead.headers().remove(HttpHeaderNames.TRANSFER_ENCODING);
        }
        boolean endsWithClose = endsWithClose(responseHead);
        // An origin that answers early may never read the rest of the body, so forwarding stops with its response.
        boolean inStep = !endsWithClose && (requestSent || !Http1Syntax.hasBody(head));
        keepOrigin &= http11 && originStays && inStep;
        keepCaller &= inStep;
        HttpUtil.setKeepAlive(responseHead, keepCaller);
    }

    private boolean endsWithClose(HttpResponse responseHead) {
        int status = responseHead.status().code();
        return !isHead()
                && status != HttpResponseStatus.NO_CONTENT.code()
                && status != HttpResponseStatus.NOT_MODIFIED.code()
                && !HttpUtil.isContentLengthSet(responseHead)
                && !HttpUtil.isTransferEncodingChunked(responseHead);
    }

    private void onEndOfResponse() {
        response = response == Response.INTERIM ? Response.AWAITED : Response.SENT;
        caller.flush();
        releaseOriginIfDone();
        onProgress.run();
    }

    private void releaseOriginIfDone() {
        OriginConnection connection = origin;
        if (connection == null || !isDone()) {
            return;
        }
        if (requestSent) {
            origin = null;
            connection.tunnel().flush();
            connection.release(keepOrigin);
        } else {
            abandonOrigin();
        }
    }

    /** Gives up. The caller learns why if its response has not begun, and sees a reset if it is part-way through. */
    private void fail(RefusedException reason) {
        keepCaller = false;
        abandonOrigin();
        switch (response) {
            case AWAITED -> refuse(reason);
            case INTERIM, STREAMING -> caller.reset();
            case SENT -> {}
        }
        onProgress.run();
    }

    private void refuse(RefusedException refusal) {
        FullHttpResponse answer = refusal.toResponse();
        HttpUtil.setKeepAlive(answer, keepCaller);
        response = Response.SENT;
        caller.write(answer);
        caller.flush();
    }
}
