package io.sluice.simulation;

/** Caches, subscriptions, unread responses and waits all keep to their limits, whatever the peers do. */
record BoundedMemory(Cluster cluster) implements Observer {
    /** The client's deadline for a lookup, and then the wait for a grant. */
    static final long LONGEST_WAIT_MILLIS = 3_000 + Gateway.GRANT_WAIT_MILLIS;

    @Override
    public void afterStep() {
        for (Gateway gateway : cluster.gateways) {
            if (gateway.entryCount() > gateway.maxEntries) {
                throw new Violation(this, gateway + " caches more than " + gateway.maxEntries + " Actors");
            }
            if (!gateway.waiting.isEmpty()) {
                checkWait(gateway.waiting.getFirst());
            }
        }
        for (SimulatedEdge edge : cluster.edges) {
            checkStreams(edge);
        }
    }

    @Override
    public void settled() {
        int streams = cluster.edges.stream().mapToInt(edge -> edge.links.size()).sum();
        if (streams > cluster.gateways.size()) {
            throw new Violation(this, "the edges still hold " + streams + " streams");
        }
    }

    private void checkWait(Tunnel oldest) {
        long sinceMillis = Math.max(oldest.requestedMillis, oldest.gateway.node.resumesMillis());
        if (cluster.clock.now() - sinceMillis > LONGEST_WAIT_MILLIS) {
            throw new Violation(this, oldest + " is still waiting");
        }
    }

    private void checkStreams(SimulatedEdge edge) {
        int allowed = 0;
        for (Link link : edge.links) {
            allowed += link.gateway.maxEntries;
            // The last batch that finds room may have a report of progress behind it.
            if (link.unread() > link.window + 1) {
                throw new Violation(
                        this, link + " has " + link.unread() + " unread responses, and room for " + link.window);
            }
        }
        if (edge.subscriptionCount() > allowed) {
            throw new Violation(this, edge + " holds more names than its clients' caches can");
        }
    }
}
