package io.sluice.pep.proxy.http;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;

/** Leaves a request with a single statement of where it goes, so that the router and the origin read the same one. */
final class RequestTarget {
    private static final String SCHEME = "http://";
    private static final String DEFAULT_PORT = ":80";
    private static final CharMatcher VISIBLE_ASCII = CharMatcher.inRange('!', '~');
    private static final CharMatcher END_OF_AUTHORITY = CharMatcher.anyOf("/?");

    private RequestTarget() {}

    /** Rewrites an absolute target as a path, and returns the Host header, which is empty if there is none. */
    static String normalize(HttpRequest head) throws RefusedException {
        List<String> hosts = head.headers().getAll(HttpHeaderNames.HOST);
        if (hosts.size() > 1) {
            throw new RefusedException(BAD_REQUEST, "the request has more than one Host header");
        }
        String host = hosts.isEmpty() ? "" : hosts.getFirst();
        String target = head.uri();
        if (!VISIBLE_ASCII.matchesAllOf(target)) {
            throw new RefusedException(BAD_REQUEST, "the request target must be percent-encoded ASCII");
        }
        if (target.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            head.setUri(pathOf(target.substring(SCHEME.length()), host));
        } else if (!target.startsWith("/")
                && !(target.equals("*") && head.method().equals(HttpMethod.OPTIONS))) {
            throw new RefusedException(BAD_REQUEST, "the request target must be a path or an http URL");
        }
        return host;
    }

    private static String pathOf(String authorityAndPath, String host) throws RefusedException {
        int end = END_OF_AUTHORITY.indexIn(authorityAndPath);
        String authority = end < 0 ? authorityAndPath : authorityAndPath.substring(0, end);
        if (!Ascii.equalsIgnoreCase(withoutDefaultPort(authority), withoutDefaultPort(host))) {
            throw new RefusedException(FORBIDDEN, "the request target and the Host header name different hosts");
        }
        String path = authorityAndPath.substring(authority.length());
        return path.startsWith("/") ? path : "/" + path;
    }

    private static String withoutDefaultPort(String authority) {
        return authority.endsWith(DEFAULT_PORT)
                ? authority.substring(0, authority.length() - DEFAULT_PORT.length())
                : authority;
    }
}
