package io.sluice.cli.status;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.util.List;

/**
 * One edge.
 *
 * @param name as it was given, which is what its certificate has to say
 * @param label the name, with the address if the name has several
 */
record EdgeAddress(HostAndPort name, HostAndPort address, String label) {
    /** The edges behind a name. Only the preferred family counts, or a host with both would pass for two edges. */
    static List<EdgeAddress> behind(HostAndPort name, List<InetAddress> addresses) {
        List<String> hosts = addresses.stream()
                .filter(addresses.getFirst().getClass()::isInstance)
                .map(InetAddresses::toAddrString)
                .distinct()
                .sorted()
                .toList();
        return hosts.stream()
                .map(host -> new EdgeAddress(
                        name,
                        HostAndPort.fromParts(host, name.getPort()),
                        hosts.size() == 1 ? name.toString() : name + " (" + host + ")"))
                .toList();
    }

    @Override
    public String toString() {
        return label;
    }
}
