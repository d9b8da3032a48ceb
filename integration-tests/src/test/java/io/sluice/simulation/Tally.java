package io.sluice.simulation;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;

/** Counts what histories exercised, so that a simulation which has stopped reaching something does not pass. */
final class Tally implements Observer {
    enum Event {
        STEP,
        FAULT,
        DUPLICATE_OR_LATE_RECORD,
        REJECTION,
        REPLAY,
        REPEATED_COPY,
        REFRESH,
        LATER_SLICE,
        CRASH_DURING_FAN_OUT,
        MARK_HELD_BY_FAN_OUT,
        REBUILD,
        HOLD_BACK,
        BACK_PRESSURE,
        FAIL_OVER,
        EVICTION,
        ADMISSION,
        DENIAL,
        STALE_REFUSAL,
        FULL_CACHE,
        LOOKUP_TIMEOUT,
        CUT_AS_REPLACED,
        CUT_AS_REMOVED,
        CUT_AS_STALE
    }

    private final Multiset<Event> counts = EnumMultiset.create(Event.class);

    void count(Event event) {
        counts.add(event);
    }

    int of(Event event) {
        return counts.count(event);
    }

    @Override
    public void afterStep() {
        count(Event.STEP);
    }

    @Override
    public void faulted(String description) {
        count(Event.FAULT);
    }

    @Override
    public void admitted(Tunnel tunnel) {
        count(Event.ADMISSION);
    }

    @Override
    public void refused(Tunnel tunnel, Refusal refusal) {
        switch (refusal) {
            case NO_POLICY -> count(Event.DENIAL);
            case STALE -> count(Event.STALE_REFUSAL);
            case CACHE_FULL -> count(Event.FULL_CACHE);
            case UNREACHABLE -> count(Event.LOOKUP_TIMEOUT);
            default -> {}
        }
    }

    @Override
    public void cut(Tunnel tunnel, Revocation cause) {
        switch (cause) {
            case REPLACED -> count(Event.CUT_AS_REPLACED);
            case REMOVED -> count(Event.CUT_AS_REMOVED);
            case STALE -> count(Event.CUT_AS_STALE);
            default -> {}
        }
    }

    @Override
    public String toString() {
        return counts.toString();
    }
}
