package io.sluice.simulation;

import java.util.Objects;

/** Once a gateway has been told of a change, the old generation admits nothing and has no open tunnel. */
record PromptRevocation(Cluster cluster) implements Observer {
    @Override
    public void heard(Gateway gateway) {
        gateway.open.forEach(this::checkStillInForce);
    }

    @Override
    public void admitted(Tunnel tunnel) {
        if (tunnel.grant == null || !tunnel.grant.hosts().equals(tunnel.hosts)) {
            throw new Violation(this, tunnel + " was admitted when its gateway had been told of " + tunnel.grant);
        }
        checkStillInForce(tunnel);
    }

    @Override
    public void used(Tunnel tunnel) {
        if (!tunnel.gateway.open.contains(tunnel)) {
            throw new Violation(this, tunnel + " has ended, yet its lease is valid");
        }
    }

    @Override
    public void settled() {
        for (Gateway gateway : cluster.gateways) {
            for (Tunnel tunnel : gateway.open) {
                if (!Objects.equals(tunnel.grant, cluster.oracle.now(tunnel.actor))) {
                    throw new Violation(this, tunnel + " was never revoked");
                }
            }
        }
    }

    /** Progress on the stream that gave an answer says that the answer still holds at the position reported. */
    private void checkStillInForce(Tunnel tunnel) {
        Answer answer = tunnel.latestAnswer();
        long position = Math.max(answer.position(), answer.link().positions[tunnel.partition]);
        if (!tunnel.grant.equals(cluster.oracle.at(tunnel.actor, position))) {
            throw new Violation(this, tunnel + " outlived its generation, gone by position " + position);
        }
    }
}
