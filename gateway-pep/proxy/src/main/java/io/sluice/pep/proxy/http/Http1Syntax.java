package io.sluice.pep.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_URI_TOO_LONG;

import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.sluice.pep.proxy.http2.Http2Session;
import io.sluice.pep.proxy.tunnel.Transport;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * The HTTP/1 that the gateways accept. If a gateway and an origin could disagree on where a message ends, a request
 * hidden in a body would escape its check, so only messages with one possible reading pass.
 */
public final class Http1Syntax {
    private static final int MAX_LINE_BYTES = 16 * 1024;
    private static final int MAX_HEADER_BYTES = Http2Session.MAX_HEADER_BYTES;

    /** The rest of the request line, the blank line, and the one header that may be added on the way out. */
    private static final int LINE_OVERHEAD_BYTES = "  HTTP/1.1\r\nconnection: close\r\n\r\n".length();

    private Http1Syntax() {}

    public static HttpDecoderConfig decoderConfig() {
        return new HttpDecoderConfig()
                .setMaxInitialLineLength(MAX_LINE_BYTES)
                .setMaxHeaderSize(MAX_HEADER_BYTES)
                // So that a body is never split further than the socket has split it.
                .setMaxChunkSize(Transport.MAX_READ_BYTES)
                .setStrictLineParsing(true)
                .setUseRfc9112TransferEncoding(true);
    }

    /** Refuses a request head that did not decode, or whose body could be delimited in more than one way. */
    public static void check(HttpRequest head) throws RefusedException {
        Throwable fault = head.decoderResult().cause();
        if (fault instanceof RefusedException refusal) {
            throw refusal;
        }
        if (fault instanceof TooLongHttpLineException) {
            throw new RefusedException(REQUEST_URI_TOO_LONG, "the request line is over " + MAX_LINE_BYTES + " bytes");
        }
        if (fault instanceof TooLongHttpHeaderException) {
            throw new RefusedException(
                    REQUEST_HEADER_FIELDS_TOO_LARGE, "the headers are over " + MAX_HEADER_BYTES + " bytes");
        }
        if (!isSound(head)) {
            throw new RefusedException(BAD_REQUEST, "not a well-formed HTTP/1.1 request with one clear length");
        }
    }

    public static boolean hasBody(HttpRequest head) {
        return head.headers().contains(TRANSFER_ENCODING) || HttpUtil.getContentLength(head, 0L) > 0;
    }

    /** The most bytes that a request with a Content-Length, or with no body, takes to send. */
    public static int maxLength(HttpRequest head) {
        int bytes =
                LINE_OVERHEAD_BYTES + head.method().name().length() + head.uri().length();
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all =
                        head.headers().iteratorCharSequence();
                all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> header = all.next();
            bytes += header.getKey().length() + header.getValue().length() + ": \r\n".length();
        }
        return bytes + HttpUtil.getContentLength(head, 0);
    }

    static boolean isInterim(HttpResponse head) {
        return head.status().codeClass() == HttpStatusClass.INFORMATIONAL;
    }

    /** Whether only the end of the connection can show where this response's body ends. */
    static boolean endsWithClose(HttpRequest request, HttpResponse head) {
        int status = head.status().code();
        return !request.method().equals(HttpMethod.HEAD)
                && status != HttpResponseStatus.NO_CONTENT.code()
                && status != HttpResponseStatus.NOT_MODIFIED.code()
                && !HttpUtil.isContentLengthSet(head)
                && !HttpUtil.isTransferEncodingChunked(head);
    }

    static boolean isSound(HttpMessage head) {
        boolean http11 = head.protocolVersion().equals(HttpVersion.HTTP_1_1);
        if (head.decoderResult().isFailure()
                || !(http11 || head.protocolVersion().equals(HttpVersion.HTTP_1_0))) {
            return false;
        }
        HttpHeaders headers = head.headers();
        if (!headers.contains(TRANSFER_ENCODING)) {
            return headers.getAll(CONTENT_LENGTH).size() <= 1;
        }
        List<String> codings = headers.getAll(TRANSFER_ENCODING);
        return http11
                && codings.size() == 1
                && HttpHeaderValues.CHUNKED.contentEqualsIgnoreCase(codings.getFirst())
                && !headers.contains(CONTENT_LENGTH);
    }
}
