package io.sluice.api.rule;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import org.jspecify.annotations.Nullable;

/**
 * Where a request wants to go, in the one spelling that is both matched and dialled: a lowercase DNS name with no
 * trailing dot, or an IP address with no brackets.
 *
 * <p>Only ASCII letters change case, and nothing is converted to punycode, because either mapping can turn one domain
 * into another.
 */
public final class Host {
    /** Narrower than Guava's parser, which also takes zones and the digits of other scripts. */
    private static final CharMatcher ADDRESS_CHARS =
            CharMatcher.anyOf("0123456789abcdefABCDEF:.").precomputed();

    private final String name;
    private final boolean address;

    private Host(String name, boolean address) {
        this.name = name;
        this.address = address;
    }

    /** The host in a {@code Host} header or a request's authority, or null if that is invalid. A port is dropped. */
    public static @Nullable Host parseAuthority(String authority) {
        int colon = authority.lastIndexOf(':');
        boolean hasPort = colon > authority.lastIndexOf(']');
        if (hasPort && !isPort(authority.substring(colon + 1))) {
            return null;
        }
        String host = hasPort ? authority.substring(0, colon) : authority;
        if (host.indexOf(':') >= 0) {
            boolean bracketed = host.startsWith("[") && host.endsWith("]");
            return bracketed ? parseAddress(host.substring(1, host.length() - 1)) : null;
        }
        Host named = parseServerName(host);
        return named != null ? named : parseAddress(withoutTrailingDot(host));
    }

    /** The host in a ClientHello's server name, or null if that is invalid. TLS allows no port or address there. */
    public static @Nullable Host parseServerName(String serverName) {
        String name = Ascii.toLowerCase(withoutTrailingDot(serverName));
        return HostNames.isName(name) ? new Host(name, false) : null;
    }

    public String name() {
        return name;
    }

    public boolean isAddress() {
        return address;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Host host && name.equals(host.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }

    private static @Nullable Host parseAddress(String text) {
        if (!ADDRESS_CHARS.matchesAllOf(text) || !InetAddresses.isInetAddress(text)) {
            return null;
        }
        // The round trip also unmaps an IPv4 address that was written as an IPv6 one.
        return new Host(InetAddresses.toAddrString(InetAddresses.forString(text)), true);
    }

    private static boolean isPort(String text) {
        Integer port = Ints.tryParse(text);
        return port != null && RuleBody.isPort(port);
    }

    private static String withoutTrailingDot(String text) {
        return text.endsWith(".") ? text.substring(0, text.length() - 1) : text;
    }
}
