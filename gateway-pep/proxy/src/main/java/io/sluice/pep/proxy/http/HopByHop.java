package io.sluice.pep.proxy.http;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.Set;

/** Removes the headers that concern one connection only (RFC 9110, section 7.6.1). */
final class HopByHop {
    private static final Splitter TOKENS = Splitter.on(',').trimResults().omitEmptyStrings();
    private static final List<AsciiString> ALWAYS = List.of(
            HttpHeaderNames.CONNECTION,
            AsciiString.cached("keep-alive"),
            AsciiString.cached("proxy-connection"),
            HttpHeaderNames.PROXY_AUTHENTICATE,
            HttpHeaderNames.PROXY_AUTHORIZATION,
            HttpHeaderNames.TE,
            HttpHeaderNames.UPGRADE);

    /** Naming one of these in Connection must not change the destination or the framing that was checked. */
    private static final Set<String> NEVER = Set.of("host", "content-length", "transfer-encoding");

    private HopByHop() {}

    static void strip(HttpHeaders headers) {
        boolean acceptsTrailers = headers.containsValue(HttpHeaderNames.TE, HttpHeaderValues.TRAILERS, true);
        for (String connection : headers.getAll(HttpHeaderNames.CONNECTION)) {
            for (String name : TOKENS.split(connection)) {
                if (!NEVER.contains(Ascii.toLowerCase(name))) {
                    headers.remove(name);
                }
            }
        }
        ALWAYS.forEach(headers::remove);
        if (acceptsTrailers) {
            headers.set(HttpHeaderNames.TE, HttpHeaderValues.TRAILERS);
        }
    }
}
