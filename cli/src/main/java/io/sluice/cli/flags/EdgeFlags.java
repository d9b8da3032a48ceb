package io.sluice.cli.flags;

import com.google.common.net.HostAndPort;
import io.sluice.cli.CommandException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the edges are. */
public final class EdgeFlags {
    @Option(
            names = "--edge",
            paramLabel = "HOST:PORT",
            split = ",",
            defaultValue = "${env:SLUICE_EDGE}",
            description = "An edge, or a DNS name for several. May be repeated.")
    private @Nullable List<HostAndPort> edges;

    public List<HostAndPort> edges() {
        if (edges == null) {
            throw CommandException.badInput("give an edge's address with --edge or SLUICE_EDGE");
        }
        return edges;
    }

    public boolean given() {
        return edges != null;
    }
}
