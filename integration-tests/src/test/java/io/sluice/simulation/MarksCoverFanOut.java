package io.sluice.simulation;

/** No mark names a time while an Actor still has shared documents that were replaced before it. */
record MarksCoverFanOut(Cluster cluster) implements Observer {
    @Override
    public void wrote(int partition, EffectivePartition.Entry entry) {
        if (entry.change() != null || cluster.log.shared.isEmpty()) {
            return;
        }
        for (ActorSource source : cluster.producers.sources) {
            Grant grant = source.partition == partition ? cluster.oracle.at(source.name, entry.position()) : null;
            if (grant == null) {
                continue;
            }
            long endedMillis = cluster.oracle.atespace(source.name.atespace()).lastInForceMillis(grant.shared());
            if (endedMillis < entry.markMillis()) {
                throw new Violation(
                        this,
                        "the mark at position %d is %d ms past a shared change that %s has yet to get"
                                .formatted(entry.position(), entry.markMillis() - endedMillis, source.name));
            }
        }
    }
}
