package io.sluice.resolver.merge;

import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.state.StoredActor;
import org.jspecify.annotations.Nullable;

/**
 * What one log record does to one Actor.
 *
 * @param state the state to pass in with the Actor's next record
 * @param changed whether that differs from the state before
 * @param publish whether the effective topic has to be written
 * @param effective what to write there if so, or null for a tombstone
 * @param rejection why the record was rejected, or null if it was not
 */
public record Step(
        StoredActor state,
        boolean changed,
        boolean publish,
        @Nullable EffectiveRecord effective,
        @Nullable String rejection) {

    /** This step, for a record that is rejected although it had this effect. */
    public Step rejected(String reason) {
        return new Step(state, changed, publish, effective, reason);
    }
}
