package io.sluice.pep.egress;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.collect.ImmutableListMultimap;
import io.netty.resolver.HostsFileEntriesProvider;
import io.sluice.api.ByteOrderMarks;
import io.sluice.api.InvalidInputException;
import io.sluice.api.rule.Host;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The addresses that the operator has fixed for some names. Immutable. */
final class HostsTable {
    static final HostsTable EMPTY = new HostsTable(ImmutableListMultimap.of());

    private final ImmutableListMultimap<Host, InetAddress> entries;

    private HostsTable(ImmutableListMultimap<Host, InetAddress> entries) {
        this.entries = entries;
    }

    HostsTable with(String name, InetAddress address) {
        Host host = Host.parseServerName(name);
        if (host == null) {
            throw new InvalidInputException("hosts", quote(name) + " is not a DNS name");
        }
        return new HostsTable(toBuilder().put(host, address).build());
    }

    HostsTable withFile(Path file) {
        HostsFileEntriesProvider parsed;
        // Given a File, Netty would take a missing one for an empty one.
        try {
            String text = ByteOrderMarks.strip(Files.readString(file));
            parsed = HostsFileEntriesProvider.parser().parse(new StringReader(text));
        } catch (IOException e) {
            throw new InvalidInputException(
                    "hosts",
                    quote(file.toString()) + (Files.exists(file) ? " cannot be read as text" : " does not exist"));
        }
        ImmutableListMultimap.Builder<Host, InetAddress> table = toBuilder();
        for (Map<String, List<InetAddress>> family : List.of(parsed.ipv4Entries(), parsed.ipv6Entries())) {
            family.forEach((name, addresses) -> {
                // No request can carry a name that is not valid, so such an entry would never be used.
                Host host = Host.parseServerName(name);
                if (host != null) {
                    table.putAll(host, addresses);
                }
            });
        }
        return new HostsTable(table.build());
    }

    /** Empty if the name is not listed. */
    List<InetAddress> addresses(Host host) {
        return entries.get(host);
    }

    private ImmutableListMultimap.Builder<Host, InetAddress> toBuilder() {
        return ImmutableListMultimap.<Host, InetAddress>builder().putAll(entries);
    }
}
