package io.sluice.cli.console;

import static io.sluice.api.InvalidInputException.quote;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.common.net.InetAddresses;
import io.sluice.api.InvalidInputException;
import io.sluice.api.rule.Host;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The names under which the console answers. Any web page can point its own name at this machine and have the browser
 * read from it, but the browser then sends that name as the Host. The port is ignored, since tunnels change it.
 */
record AllowedHosts(Set<Host> further) {
    static AllowedHosts of(List<String> further) {
        return new AllowedHosts(further.stream().map(AllowedHosts::parse).collect(toUnmodifiableSet()));
    }

    /** Whether a request with these Host headers, which arrived at the address {@code local}, is meant for it. */
    boolean admit(@Nullable List<String> headers, InetAddress local) {
        Host host = headers == null || headers.size() != 1 ? null : Host.parseAuthority(headers.getFirst());
        if (host == null) {
            return false;
        }
        if (further.contains(host)) {
            return true;
        }
        if (!host.isAddress()) {
            return host.name().equals("localhost");
        }
        InetAddress address = InetAddresses.forString(host.name());
        return address.isLoopbackAddress() || address.equals(local);
    }

    private static Host parse(String name) {
        Host host = Host.parseAuthority(name);
        if (host == null) {
            throw new InvalidInputException("--allow-host", quote(name) + " must be a DNS name or an IP address");
        }
        return host;
    }
}
