package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import io.sluice.events.SharedMutation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The two logs. A record is acknowledged as it is appended, and that is when the oracle learns of it. */
final class MutationLog {
    static final String ID = "log";
    static final int PARTITIONS = 2;

    record Entry(LogRecord record, long logMillis) {}

    final List<SharedRecord> shared = new ArrayList<>();

    private final Cluster cluster;
    private final List<List<Entry>> partitions =
            Stream.<List<Entry>>generate(ArrayList::new).limit(PARTITIONS).toList();

    MutationLog(Cluster cluster) {
        this.cluster = cluster;
    }

    static int partitionOf(ActorName actor) {
        return actor.partition(PARTITIONS);
    }

    List<Entry> partition(int partition) {
        return partitions.get(partition);
    }

    void appendShared(String atespace, SharedMutation mutation) {
        SharedRecord record = new SharedRecord(atespace, mutation, shared.size(), cluster.clock.now());
        shared.add(record);
        cluster.oracle.learn(record);
        cluster.tell(observer -> observer.shared(record));
        cluster.resolvers.forEach(resolver -> resolver.copiers.forEach(Copier::wake));
    }

    void append(int partition, LogRecord record) {
        List<Entry> entries = partition(partition);
        entries.add(new Entry(record, cluster.clock.now()));
        cluster.oracle.learn(record, partition, entries.size(), cluster.clock.now());
        cluster.tell(observer -> observer.logged(partition, entries.size(), record));
        cluster.resolvers.get(partition).wake();
    }
}
