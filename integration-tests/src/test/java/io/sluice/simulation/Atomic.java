package io.sluice.simulation;

/** A lease's rules are, whole and in order, those in force after some whole number of mutations. */
record Atomic(Cluster cluster) implements Observer {
    @Override
    public void admitted(Tunnel tunnel) {
        if (!cluster.oracle.everGranted(tunnel.actor.name(), tunnel.hosts)) {
            throw new Violation(this, tunnel + " has rules that were never in force together");
        }
    }
}
