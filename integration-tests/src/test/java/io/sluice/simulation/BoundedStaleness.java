package io.sluice.simulation;

import io.sluice.pep.client.stream.EdgeSession;

/**
 * Nothing is allowed by a generation that the log ended more than the bound ago, nor without a mark that young. An idle
 * tunnel has one more tick to be closed in, and a paused gateway has until it resumes.
 */
record BoundedStaleness(Cluster cluster) implements Observer {
    private static final long TICK_MILLIS = EdgeSession.TICK.toMillis();

    @Override
    public void admitted(Tunnel tunnel) {
        check(tunnel, 0);
    }

    @Override
    public void used(Tunnel tunnel) {
        check(tunnel, 0);
    }

    @Override
    public void afterStep() {
        for (Gateway gateway : cluster.gateways) {
            if (gateway.node.isAwake()) {
                for (Tunnel tunnel : gateway.open) {
                    check(tunnel, TICK_MILLIS);
                }
            }
        }
    }

    private void check(Tunnel tunnel, long graceMillis) {
        long now = cluster.clock.now();
        long oldestAllowed = now - Gateway.MAX_STALENESS_MILLIS - graceMillis;
        long markMillis = tunnel.gateway.witness.markMillis(tunnel.partition);
        if (markMillis < oldestAllowed) {
            throw new Violation(this, tunnel + " is open on a mark that is " + (now - markMillis) + " ms old");
        }
        long endedMillis = cluster.oracle.lastInForceMillis(tunnel.actor.name(), tunnel.grant);
        if (endedMillis < oldestAllowed) {
            throw new Violation(this, tunnel + " is open " + (now - endedMillis) + " ms after its generation ended");
        }
    }
}
