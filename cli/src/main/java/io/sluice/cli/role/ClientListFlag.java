package io.sluice.cli.role;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Who may call a resolver or an edge. */
final class ClientListFlag {
    @Option(
            names = "--allow-client",
            paramLabel = "SPIFFE_ID",
            split = ",",
            defaultValue = "${env:SLUICE_ALLOW_CLIENT}",
            description = "A client that may read everything this server has. May be repeated.")
    List<String> spiffeIds = new ArrayList<>();
}
