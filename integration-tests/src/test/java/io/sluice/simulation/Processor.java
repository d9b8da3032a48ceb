package io.sluice.simulation;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.edge.stream.Change;
import io.sluice.events.Mutation;
import io.sluice.events.SharedMutation;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.merge.Merge;
import io.sluice.resolver.merge.Step;
import io.sluice.resolver.shared.Atespaces;
import io.sluice.resolver.shared.Origin;
import io.sluice.resolver.shared.Slice;
import java.util.ArrayList;
import java.util.List;

/** Gives one partition's records to the real {@link Merge} and {@link Atespaces}, for as long as one instance lives. */
final class Processor {
    /** What a commit keeps. */
    record State(MemoryTable table, int offset, long heartbeatMillis) {
        static State empty() {
            return new State(new MemoryTable(), 0, 0);
        }
    }

    /** What a transaction writes to the effective topic, and to its own partition of the log. */
    record Output(List<EffectivePartition.Entry> effective, List<LogRecord> log) {}

    private final Cluster cluster;
    private final List<MutationLog.Entry> input;
    private final MemoryTable table;
    private final Atespaces atespaces;
    private int offset;
    private long heartbeatMillis;
    private Output output;

    Processor(Cluster cluster, List<MutationLog.Entry> input, State from) {
        this.cluster = cluster;
        this.input = input;
        table = from.table().copy();
        offset = from.offset();
        heartbeatMillis = from.heartbeatMillis();
        // Each instance has a size of its own, so a replay meets refreshes that it would not have chosen.
        atespaces = new Atespaces(table, cluster.dice.between(1, 2));
    }

    State state() {
        return new State(table.copy(), offset, heartbeatMillis);
    }

    boolean isFanningOut() {
        return atespaces.fanOut().holdMillis() != Long.MAX_VALUE;
    }

    Output processTo(int end) {
        output = new Output(new ArrayList<>(), new ArrayList<>());
        for (; offset < end; offset++) {
            int before = output.effective().size();
            process(
                    input.get(offset).record(),
                    new Arrival(offset, input.get(offset).logMillis()));
            if (output.effective().size() == before) {
                write(null);
            }
        }
        return output;
    }

    private void process(LogRecord record, Arrival arrival) {
        if (record instanceof LogRecord.Heartbeat heartbeat) {
            heartbeatMillis = heartbeat.timeMillis();
            append(atespaces.fanOut().nudge());
            if (isFanningOut()) {
                cluster.tally.count(Tally.Event.MARK_HELD_BY_FAN_OUT);
            }
        } else if (record instanceof LogRecord.Garbage garbage) {
            ActorName actor = garbage.actor();
            take(actor, Merge.unreadable(stored(actor), "garbage", arrival, shared(actor)));
        } else if (record instanceof LogRecord.Decoded decoded) {
            ActorName actor = decoded.mutation().actor().name();
            for (Mutation mutation : pieces(decoded.mutation())) {
                take(actor, Merge.apply(stored(actor), mutation, arrival, shared(actor)));
            }
        } else if (record instanceof LogRecord.Copy copy) {
            apply(copy.original());
        } else if (record instanceof LogRecord.Refresh refresh) {
            ActorName actor = refresh.actor();
            take(actor, Merge.refresh(stored(actor), arrival, shared(actor)));
            cluster.tally.count(Tally.Event.REFRESH);
        } else if (record instanceof LogRecord.NextSlice next) {
            Slice slice = atespaces.fanOut().next(next.cause(), offset);
            append(slice);
            if (!slice.refreshes().isEmpty()) {
                cluster.tally.count(Tally.Event.LATER_SLICE);
            }
        }
    }

    private void apply(SharedRecord original) {
        int originOffset = cluster.sabotage == Sabotage.REAPPLY_COPIES ? offset : original.offset();
        Origin origin = new Origin("shared", 0, originOffset, original.logMillis());
        Atespaces.Outcome outcome =
                atespaces.apply(original.atespace(), origin, () -> decode(original), offset, heartbeatMillis);
        if (outcome == null) {
            cluster.tally.count(Tally.Event.REPEATED_COPY);
        } else {
            append(outcome.slice());
        }
    }

    private static SharedMutation decode(SharedRecord record) {
        if (record.mutation() == null) {
            throw new InvalidInputException("", "garbage");
        }
        return record.mutation();
    }

    private void append(Slice slice) {
        slice.refreshes().forEach(actor -> output.log().add(new LogRecord.Refresh(actor)));
        if (slice.more()) {
            output.log().add(new LogRecord.NextSlice(offset));
        }
    }

    private List<Mutation> pieces(Mutation whole) {
        if (cluster.sabotage != Sabotage.SPLIT_MUTATIONS || whole.documents().isEmpty()) {
            return List.of(whole);
        }
        return whole.documents().stream()
                .map(one -> new Mutation(
                        whole.actor(), whole.createdAt(), whole.lifecycle(), List.of(one), whole.provenance()))
                .toList();
    }

    private StoredActor stored(ActorName actor) {
        return table.get(actor.toString(), StoredActor.getDefaultInstance());
    }

    private List<StoredDocument> shared(ActorName actor) {
        return atespaces.inForce(actor.atespace());
    }

    private void take(ActorName actor, Step step) {
        if (step.changed()) {
            table.put(actor.toString(), step.state());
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
        long markMillis = cluster.sabotage == Sabotage.IGNORE_FAN_OUT
                ? heartbeatMillis
                : Math.min(heartbeatMillis, atespaces.fanOut().holdMillis());
        output.effective().add(new EffectivePartition.Entry(offset + 1, change, markMillis));
    }
}
