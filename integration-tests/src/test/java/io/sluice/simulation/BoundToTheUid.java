package io.sluice.simulation;

import io.sluice.api.name.Uid;
import io.sluice.pep.client.Lease;

/** A lease is for the UID on the certificate, and holds only rules that were written for that UID or shared. */
record BoundToTheUid(Cluster cluster) implements Observer {
    @Override
    public void admitted(Tunnel tunnel) {
        for (String host : tunnel.hosts) {
            Uid author = cluster.oracle.authorOf(tunnel.actor.name(), host);
            if (author != null && !author.equals(tunnel.actor.uid())) {
                throw new Violation(this, tunnel + " has a rule of its namesake " + author);
            }
        }
        if (!((Lease) tunnel.admission).actor().equals(tunnel.actor)) {
            throw new Violation(this, tunnel + " holds another Actor's lease");
        }
    }
}
