package io.sluice.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;

/** Substrate's routing headers, and the responses that the worker makes up. */
final class Messages {
    static final AsciiString TARGET_ACTOR = AsciiString.cached("ate-target-actor");
    static final AsciiString TARGET_PORT = AsciiString.cached("x-ate-target-port");
    static final AsciiString STALE = AsciiString.cached("x-ate-assignment-stale");

    private static final int MAX_PORT = 65_535;

    private Messages() {}

    static int port(String text) throws Refusal {
        Integer port = Ints.tryParse(text);
        if (port == null || port < 1 || port > MAX_PORT) {
            throw new Refusal(HttpResponseStatus.BAD_REQUEST, "the Actor's port must be a number from 1 to 65535");
        }
        return port;
    }

    static FullHttpResponse bare(HttpResponseStatus status) {
        return new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.EMPTY_BUFFER);
    }

    static FullHttpResponse text(HttpMethod method, HttpResponseStatus status, String line) {
        byte[] body = (line + "\n").getBytes(UTF_8);
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                status,
                method.equals(HttpMethod.HEAD) ? Unpooled.EMPTY_BUFFER : Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        return response;
    }
}
