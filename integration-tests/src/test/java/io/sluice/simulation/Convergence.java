package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Refusal;
import java.util.List;

/** After the faults, with no restart, every gateway gives every Actor there has been exactly what the log grants. */
record Convergence(Cluster cluster) implements Observer {
    @Override
    public void settled() {
        for (Gateway gateway : cluster.gateways) {
            if (!gateway.isReady()) {
                throw new Violation(this, gateway + " is not ready");
            }
            List.copyOf(gateway.open).forEach(gateway::close);
        }
        for (ActorSource source : cluster.producers.sources) {
            for (ActorIdentity actor : source.namesakes) {
                cluster.gateways.stream()
                        .map(gateway -> gateway.request(actor))
                        .toList()
                        .forEach(this::check);
            }
        }
    }

    private void check(Tunnel tunnel) {
        long deadline = tunnel.requestedMillis + BoundedMemory.LONGEST_WAIT_MILLIS;
        while (tunnel.admission == null && cluster.clock.now() <= deadline) {
            cluster.runUntil(cluster.clock.now() + 10);
        }
        Grant expected = cluster.oracle.now(tunnel.actor);
        if (expected == null
                ? tunnel.admission != Refusal.NO_POLICY
                : !expected.hosts().equals(tunnel.hosts)) {
            throw new Violation(this, tunnel + " got " + tunnel.admission + ", where the log gives " + expected);
        }
        tunnel.gateway.close(tunnel);
    }
}
