package io.sluice.pep.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import io.sluice.pep.proxy.http2.Stream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Translates between HTTP/2's headers and the HTTP/1.1 messages that the gateways work with. A body of unknown length
 * is marked as chunked.
 *
 * <p>Netty's own translation lets a sender set pseudo-headers through {@code x-http2-} ones, and adds headers of its own.
 */
public final class Http2Messages {
    private static final Set<AsciiString> ONLY_IN_HTTP1 = Set.of(
            HttpHeaderNames.CONNECTION,
            HttpHeaderNames.HOST,
            HttpHeaderNames.TRANSFER_ENCODING,
            HttpHeaderNames.UPGRADE,
            AsciiString.cached("keep-alive"),
            AsciiString.cached("proxy-connection"));

    private Http2Messages() {}

    /** A request that HTTP/1.1 could not carry with the same meaning has a refusal as its decoder's result. */
    public static HttpRequest toRequest(Http2Headers headers, boolean end) {
        try {
            return translate(headers, end);
        } catch (RefusedException refusal) {
            HttpRequest standIn = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/");
            standIn.setDecoderResult(DecoderResult.failure(refusal));
            return standIn;
        }
    }

    public static Http2Headers fromResponse(HttpResponse head) {
        return copy(
                head.headers(),
                new DefaultHttp2Headers(false).status(head.status().codeAsText()));
    }

    static Http2Headers fromRequest(HttpRequest head, HttpScheme scheme) {
        return copy(
                head.headers(),
                new DefaultHttp2Headers(false)
                        .method(head.method().asciiName())
                        .scheme(scheme.name())
                        .authority(head.headers().get(HttpHeaderNames.HOST, ""))
                        .path(head.uri()));
    }

    /** Sends a piece of a body. Trailers, if the last piece has any, end the stream in its place. */
    static void write(HttpContent part, Stream stream) {
        if (part instanceof LastHttpContent last && !last.trailingHeaders().isEmpty()) {
            stream.write(part.content(), false);
            stream.write(copy(last.trailingHeaders(), new DefaultHttp2Headers(false)), true);
        } else {
            stream.write(part.content(), part instanceof LastHttpContent);
        }
    }

    /** Null if it is not well-formed. An interim response, or one that ends its stream, comes whole. */
    public static @Nullable HttpResponse toResponse(Http2Headers headers, boolean end) {
        CharSequence code = headers.status();
        if (code == null || code.length() != 3 || HttpStatusClass.valueOf(code) == HttpStatusClass.UNKNOWN) {
            return null;
        }
        HttpResponseStatus status = HttpResponseStatus.parseLine(code);
        boolean interim = status.codeClass() == HttpStatusClass.INFORMATIONAL;
        if (interim && (end || status.equals(HttpResponseStatus.SWITCHING_PROTOCOLS))) {
            return null;
        }
        HttpResponse head = end || interim
                ? new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.EMPTY_BUFFER)
                : new DefaultHttpResponse(HttpVersion.HTTP_1_1, status);
        markLength(head, headers, end || interim);
        return copy(headers, head.headers()) && Http1Syntax.isSound(head) ? head : null;
    }

    static HttpContent toPart(ByteBuf data, boolean end) {
        return end ? new DefaultLastHttpContent(data) : new DefaultHttpContent(data);
    }

    /** Its decoder's result is a failure if the trailers are not well-formed. */
    static LastHttpContent toTrailers(Http2Headers headers) {
        LastHttpContent last = new DefaultLastHttpContent(Unpooled.EMPTY_BUFFER);
        if (!copy(headers, last.trailingHeaders())) {
            last.setDecoderResult(DecoderResult.failure(malformed()));
        }
        return last;
    }

    private static HttpRequest translate(Http2Headers headers, boolean end) throws RefusedException {
        CharSequence method = headers.method();
        CharSequence authority = headers.authority();
        boolean connect = HttpMethod.CONNECT.asciiName().contentEquals(method);
        CharSequence target = connect ? authority : headers.path();
        if (method == null || target == null || (connect && headers.path() != null)) {
            throw malformed();
        }
        try {
            HttpRequest head = new DefaultHttpRequest(
                    HttpVersion.HTTP_1_1, HttpMethod.valueOf(method.toString()), target.toString());
            if (!copy(headers, head.headers())) {
                throw malformed();
            }
            if (authority != null) {
                setHost(head.headers(), authority);
            }
            List<String> cookies = head.headers().getAll(HttpHeaderNames.COOKIE);
            if (cookies.size() > 1) {
                head.headers().set(HttpHeaderNames.COOKIE, String.join("; ", cookies));
            }
            markLength(head, headers, end || connect);
            return head;
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    private static void setHost(HttpHeaders headers, CharSequence authority) throws RefusedException {
        for (String host : headers.getAll(HttpHeaderNames.HOST)) {
            if (!AsciiString.contentEqualsIgnoreCase(host, authority)) {
                throw new RefusedException(HttpResponseStatus.FORBIDDEN, "Host and :authority name different hosts");
            }
        }
        headers.set(HttpHeaderNames.HOST, authority);
    }

    private static void markLength(HttpMessage head, Http2Headers headers, boolean bodiless) {
        if (!bodiless && !headers.contains(HttpHeaderNames.CONTENT_LENGTH)) {
            head.headers().set(HttpHeaderNames.TRANSFER_ENCODING, HttpHeaderValues.CHUNKED);
        }
    }

    /** False if a name or a value has characters that HTTP/1.1 forbids, such as a line break. */
    private static boolean copy(Http2Headers from, HttpHeaders to) {
        try {
            for (Map.Entry<CharSequence, CharSequence> header : from) {
                if (!Http2Headers.PseudoHeaderName.hasPseudoHeaderFormat(header.getKey())) {
                    to.add(header.getKey(), header.getValue());
                }
            }
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static Http2Headers copy(HttpHeaders from, Http2Headers to) {
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = from.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> header = all.next();
            AsciiString name = AsciiString.of(header.getKey()).toLowerCase();
            if (!ONLY_IN_HTTP1.contains(name)) {
                to.add(name, header.getValue());
            }
        }
        return to;
    }

    private static RefusedException malformed() {
        return new RefusedException(HttpResponseStatus.BAD_REQUEST, "not a well-formed HTTP/2 request");
    }
}
