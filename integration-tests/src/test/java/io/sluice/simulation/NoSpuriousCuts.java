package io.sluice.simulation;

import io.sluice.pep.client.Revocation;
import java.util.Objects;

/** A tunnel is cut only because its generation ended, or because a fault kept its proof away for the whole bound. */
final class NoSpuriousCuts implements Observer {
    private final Cluster cluster;
    private boolean anyFault;

    NoSpuriousCuts(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void faulted(String description) {
        anyFault = true;
    }

    @Override
    public void cut(Tunnel tunnel, Revocation cause) {
        boolean justified = switch (cause) {
            case REPLACED, REMOVED ->
                !Objects.equals(
                        tunnel.grant,
                        cluster.oracle.at(tunnel.actor, tunnel.latestAnswer().position()));
            case STALE -> anyFault && cluster.clock.now() - tunnel.provedMillis > Gateway.MAX_STALENESS_MILLIS;
            default -> false;
        };
        if (!justified) {
            throw new Violation(this, tunnel + " was cut as " + cause + " for no reason");
        }
    }
}
