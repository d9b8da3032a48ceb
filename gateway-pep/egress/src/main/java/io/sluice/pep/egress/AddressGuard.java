package io.sluice.pep.egress;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.collect.ImmutableList;
import inet.ipaddr.AddressStringParameters.RangeParameters;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import inet.ipaddr.ipv4.IPv4Address;
import inet.ipaddr.ipv6.IPv6Address;
import io.sluice.api.InvalidInputException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Says which addresses an origin may have, whatever the policy says about its name. Whoever owns an allowed name can
 * point it anywhere, and must not reach the gateway's own machine or its cloud credentials that way. Private ranges are
 * allowed. Immutable.
 */
final class AddressGuard {
    private static final int SIX_TO_FOUR_OFFSET = 2;

    /** The library would otherwise read "", "*" and "10.1" as ranges too. */
    private static final IPAddressStringParameters PLAIN_CIDR = new IPAddressStringParameters.Builder()
            .allowEmpty(false)
            .allowAll(false)
            .allowMask(false)
            .allowPrefixOnly(false)
            .allowSingleSegment(false)
            .allow_inet_aton(false)
            .setRangeOptions(RangeParameters.NO_RANGE)
            .toParams();

    private static final List<IPAddress> REFUSED = ranges(
            "0.0.0.0/8", // "this host"
            "127.0.0.0/8",
            "169.254.0.0/16", // link-local, with most clouds' metadata service
            "224.0.0.0/4",
            "255.255.255.255",
            "100.100.100.200", // Alibaba Cloud metadata
            "168.63.129.16", // Azure's platform endpoint
            "192.0.0.192", // Oracle Cloud metadata
            "::/96", // unspecified, loopback and the obsolete IPv4-compatible form
            "fe80::/10",
            "ff00::/8",
            "fd00:ec2::/32", // AWS metadata and pod identity
            "fd20:ce::254", // Google Cloud metadata
            "2001::/32", // Teredo, which holds two IPv4 addresses
            "64:ff9b:1::/48"); // local-use NAT64, where only the operator knows which bytes are the IPv4 address

    /** Translated and NAT64 addresses, whose last four bytes are where the packets end up. */
    private static final List<IPAddress> ENDING_IN_IPV4 = ranges("::ffff:0:0:0/96", "64:ff9b::/96");

    private final Supplier<Set<InetAddress>> ownAddresses;
    private final List<IPAddress> allowedRanges;
    private final List<InetSocketAddress> allowedSockets;

    AddressGuard(Supplier<Set<InetAddress>> ownAddresses) {
        this(ownAddresses, List.of(), List.of());
    }

    private AddressGuard(
            Supplier<Set<InetAddress>> ownAddresses,
            List<IPAddress> allowedRanges,
            List<InetSocketAddress> allowedSockets) {
        this.ownAddresses = ownAddresses;
        this.allowedRanges = allowedRanges;
        this.allowedSockets = allowedSockets;
    }

    /** The same exceptions, on a machine with these addresses. */
    AddressGuard on(Supplier<Set<InetAddress>> machine) {
        return new AddressGuard(machine, allowedRanges, allowedSockets);
    }

    AddressGuard allowing(String cidr) {
        return new AddressGuard(ownAddresses, plus(allowedRanges, range(cidr)), allowedSockets);
    }

    AddressGuard allowing(InetSocketAddress exact) {
        return new AddressGuard(ownAddresses, allowedRanges, plus(allowedSockets, exact));
    }

    boolean allows(InetSocketAddress origin) {
        byte[] bytes = origin.getAddress().getAddress();
        IPAddress address = bytes.length == IPv4Address.BYTE_COUNT ? new IPv4Address(bytes) : new IPv6Address(bytes);
        // A socket treats a mapped address as the IPv4 one, so no IPv6 range may stand for it.
        if (address instanceof IPv6Address ipv6 && ipv6.isIPv4Mapped()) {
            return allows(new InetSocketAddress(ipv6.getEmbeddedIPv4Address().toInetAddress(), origin.getPort()));
        }
        return allowedSockets.contains(origin) || isWithin(allowedRanges, address) || !isRefused(address);
    }

    private boolean isRefused(IPAddress address) {
        if (isWithin(REFUSED, address) || ownAddresses.get().contains(address.toInetAddress())) {
            return true;
        }
        if (!(address instanceof IPv6Address ipv6)) {
            return false;
        }
        if (ipv6.is6To4()) {
            return isRefused(ipv6.getEmbeddedIPv4Address(SIX_TO_FOUR_OFFSET));
        }
        return isWithin(ENDING_IN_IPV4, ipv6) && isRefused(ipv6.getEmbeddedIPv4Address());
    }

    private static boolean isWithin(List<IPAddress> ranges, IPAddress address) {
        for (IPAddress range : ranges) {
            if (range.contains(address)) {
                return true;
            }
        }
        return false;
    }

    private static List<IPAddress> ranges(String... cidrs) {
        return Stream.of(cidrs).map(AddressGuard::range).toList();
    }

    private static IPAddress range(String cidr) {
        IPAddress range = new IPAddressString(cidr, PLAIN_CIDR).getAddress();
        if (range == null) {
            throw new InvalidInputException("upstream", quote(cidr) + " must be an address range such as 127.0.0.0/8");
        }
        return range.toPrefixBlock();
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return ImmutableList.<T>builder().addAll(list).add(last).build();
    }
}
