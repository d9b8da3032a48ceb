package io.sluice.resolver.merge;

import io.sluice.events.Mutation;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import io.sluice.resolver.Sample;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** One name's log, and what an edge would hold for it: only what the steps said to publish. */
final class Replay {
    StoredActor state = StoredActor.getDefaultInstance();
    EffectiveRecord served;
    List<StoredDocument> shared = List.of();
    Instant logTime = Sample.START;
    private long offset;

    Step apply(Mutation mutation) {
        return take(Merge.apply(state, mutation, nextArrival(), shared));
    }

    Step garbage() {
        return take(Merge.unreadable(state, "value: garbage", nextArrival(), shared));
    }

    Step block(String author) {
        return take(Merge.block(state, author, nextArrival(), shared));
    }

    Step unblock() {
        return take(Merge.unblock(state, nextArrival(), shared));
    }

    void pass(Duration time) {
        logTime = logTime.plus(time);
    }

    /** Empty when there is no policy resource. */
    String generation() {
        return served == null ? "" : served.getGeneration();
    }

    List<String> hosts() {
        return served == null ? List.of() : Sample.hosts(Sample.rulesOf(served));
    }

    private Arrival nextArrival() {
        return new Arrival(offset++, logTime.toEpochMilli());
    }

    private Step take(Step step) {
        state = step.state();
        if (step.publish()) {
            served = step.effective();
        }
        return step;
    }
}
