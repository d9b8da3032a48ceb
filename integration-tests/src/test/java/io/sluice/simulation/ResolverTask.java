package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.state.AtespaceProgress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs one partition, in transactions that commit state, output and offset together. */
final class ResolverTask {
    private static final long HEARTBEAT_MILLIS = 1_000;

    final Clock.Node node;
    final EffectivePartition output = new EffectivePartition();

    /** This instance's, and another's. */
    final List<Copier> copiers;

    private final Cluster cluster;
    private final int partition;
    private final List<MutationLog.Entry> input;
    private final Map<ActorName, EffectiveRecord> published = new HashMap<>();
    private Processor processor;
    private Processor.State committed = Processor.State.empty();
    private long fansOutFromMillis;
    private boolean busy;
    private long commitsFromMillis;
    private boolean crashPending;

    ResolverTask(Cluster cluster, int partition) {
        this.cluster = cluster;
        this.partition = partition;
        node = cluster.clock.newNode();
        input = cluster.log.partition(partition);
        copiers =
                List.of(new Copier(cluster, node, partition), new Copier(cluster, cluster.clock.newNode(), partition));
        processor = new Processor(cluster, input, committed);
        node.execute(this::beat);
    }

    void wake() {
        if (!busy && committed.offset() < input.size()) {
            busy = true;
            node.after(cluster.dice.latencyMillis(), this::poll);
        }
    }

    /** Heartbeats still reach the log, but nothing that follows from them is visible. */
    void holdTransactionUntil(long millis) {
        commitsFromMillis = Math.max(commitsFromMillis, millis);
    }

    /** Dies between processing and committing. Its successor takes over at {@code millis}. */
    void crashUntil(long millis) {
        crashPending = true;
        holdTransactionUntil(millis);
    }

    /** Goes on resolving, but writes nothing to the log, as the resolvers of an epoch that is being rebuilt do. */
    void withholdFanOutUntil(long millis) {
        fansOutFromMillis = Math.max(fansOutFromMillis, millis);
    }

    private void beat() {
        copiers.getFirst().catchUp();
        cluster.log.append(partition, new LogRecord.Heartbeat(cluster.clock.now()));
        node.after(HEARTBEAT_MILLIS, this::beat);
    }

    private void poll() {
        Processor.Output open =
                processor.processTo(Math.min(input.size(), committed.offset() + cluster.dice.between(1, 8)));
        node.at(Math.max(commitsFromMillis, cluster.clock.now() + cluster.dice.below(4)), () -> {
            if (crashPending) {
                recover();
            } else {
                commit(open);
            }
            busy = false;
            wake();
        });
    }

    /** The successor has the committed store, or has none and replays the log. */
    private void recover() {
        crashPending = false;
        Processor.State restored = committed;
        if (cluster.dice.oneIn(2)) {
            Processor replay = new Processor(cluster, input, Processor.State.empty());
            replay.processTo(committed.offset());
            restored = replay.state();
            cluster.tally.count(Tally.Event.REPLAY);
        }
        if (cluster.sabotage == Sabotage.COMMIT_OFFSETS_FIRST) {
            restored = new Processor.State(restored.table(), processor.state().offset(), restored.heartbeatMillis());
        } else if (cluster.sabotage == Sabotage.FORGET_FAN_OUT) {
            restored.table().entries().values().removeIf(AtespaceProgress.class::isInstance);
        }
        committed = restored;
        processor = new Processor(cluster, input, restored);
        if (processor.isFanningOut()) {
            cluster.tally.count(Tally.Event.CRASH_DURING_FAN_OUT);
        }
    }

    private void commit(Processor.Output open) {
        committed = processor.state();
        for (EffectivePartition.Entry entry : open.effective()) {
            cluster.tell(observer -> observer.wrote(partition, entry));
            output.append(entry);
            if (entry.change() != null) {
                published.put(entry.change().actor(), entry.change().record());
            }
        }
        cluster.tell(observer -> observer.committed(partition, committed.offset(), published));
        if (cluster.clock.now() >= fansOutFromMillis) {
            open.log().forEach(record -> cluster.log.append(partition, record));
        }
        cluster.edges.forEach(edge -> edge.wake(partition));
    }
}
