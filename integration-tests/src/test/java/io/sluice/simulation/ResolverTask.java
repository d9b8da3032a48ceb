package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import io.sluice.edge.stream.Change;
import io.sluice.events.Mutation;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.merge.Merge;
import io.sluice.resolver.merge.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the real {@link Merge} over one partition, in transactions that commit state, output and offset together. */
final class ResolverTask {
    private static final long HEARTBEAT_MILLIS = 1_000;

    final Clock.Node node;
    final EffectivePartition output = new EffectivePartition();

    private final Cluster cluster;
    private final int partition;
    private final List<MutationLog.Entry> input;
    private final Map<ActorName, EffectiveRecord> published = new HashMap<>();
    private Transaction committed = new Transaction();
    private boolean busy;
    private long commitsFromMillis;
    private boolean crashPending;

    ResolverTask(Cluster cluster, int partition) {
        this.cluster = cluster;
        this.partition = partition;
        node = cluster.clock.newNode();
        input = cluster.log.partition(partition);
        node.execute(this::beat);
    }

    void wake() {
        if (!busy && committed.offset < input.size()) {
            busy = true;
            node.after(cluster.dice.latencyMillis(), this::poll);
        }
    }

    /** Heartbeats still reach the log, but nothing that follows from them is visible. */
    void holdTransactionUntil(long millis) {
        commitsFromMillis = Math.max(commitsFromMillis, millis);
    }

    /** Dies between processing and committing. Its successor has no store, and takes over at {@code millis}. */
    void crashUntil(long millis) {
        crashPending = true;
        holdTransactionUntil(millis);
    }

    private void beat() {
        cluster.log.append(partition, new LogRecord.Heartbeat(cluster.clock.now()));
        node.after(HEARTBEAT_MILLIS, this::beat);
    }

    private void poll() {
        Transaction open = committed.next();
        open.processTo(Math.min(input.size(), open.offset + cluster.dice.between(1, 8)));
        node.at(Math.max(commitsFromMillis, cluster.clock.now() + cluster.dice.below(4)), () -> {
            if (crashPending) {
                recover(open);
            } else {
                commit(open);
            }
            busy = false;
            wake();
        });
    }

    private void recover(Transaction lost) {
        crashPending = false;
        Transaction replay = new Transaction();
        replay.processTo(committed.offset);
        if (cluster.sabotage == Sabotage.COMMIT_OFFSETS_FIRST) {
            replay.offset = lost.offset;
        }
        committed = replay;
        cluster.tally.count(Tally.Event.REPLAY);
    }

    private void commit(Transaction open) {
        committed = open;
        for (EffectivePartition.Entry entry : open.written) {
            output.append(entry);
            if (entry.change() != null) {
                published.put(entry.change().actor(), entry.change().record());
            }
        }
        cluster.tell(observer -> observer.committed(partition, open.offset, published));
        cluster.edges.forEach(edge -> edge.wake(partition));
    }

    private final class Transaction {
        final Map<ActorName, StoredActor> store = new HashMap<>();
        final List<EffectivePartition.Entry> written = new ArrayList<>();
        int offset;
        long markMillis;

        Transaction next() {
            Transaction next = new Transaction();
            next.store.putAll(store);
            next.offset = offset;
            next.markMillis = markMillis;
            return next;
        }

        void processTo(int end) {
            for (; offset < end; offset++) {
                int before = written.size();
                process(
                        input.get(offset).record(),
                        new Arrival(offset, input.get(offset).logMillis()));
                if (written.size() == before) {
                    write(null);
                }
            }
        }

        private void process(LogRecord record, Arrival arrival) {
            if (record instanceof LogRecord.Heartbeat heartbeat) {
                markMillis = heartbeat.timeMillis();
            } else if (record instanceof LogRecord.Garbage garbage) {
                take(garbage.actor(), Merge.unreadable(stored(garbage.actor()), "garbage", arrival, List.of()));
            } else if (record instanceof LogRecord.Decoded decoded) {
                ActorName actor = decoded.mutation().actor().name();
                for (Mutation mutation : pieces(decoded.mutation())) {
                    take(actor, Merge.apply(stored(actor), mutation, arrival, List.of()));
                }
            }
        }

        private List<Mutation> pieces(Mutation whole) {
            if (cluster.sabotage != Sabotage.SPLIT_MUTATIONS
                    || whole.documents().isEmpty()) {
                return List.of(whole);
            }
            return whole.documents().stream()
                    .map(one -> new Mutation(
                            whole.actor(), whole.createdAt(), whole.lifecycle(), List.of(one), whole.provenance()))
                    .toList();
        }

        private StoredActor stored(ActorName actor) {
            return store.getOrDefault(actor, StoredActor.getDefaultInstance());
        }

        private void take(ActorName actor, Step step) {
            if (step.changed()) {
                store.put(actor, step.state());
            }
            if (step.publish()) {
                write(new Change(actor, step.effective()));
            }
            if (step.rejection() != null) {
                cluster.tally.count(Tally.Event.REJECTION);
            } else if (!step.changed()) {
                cluster.tally.count(Tally.Event.DUPLICATE_OR_LATE_RECORD);
            }
        }

        private void write(Change change) {
            written.add(new EffectivePartition.Entry(offset + 1, change, markMillis));
        }
    }
}
