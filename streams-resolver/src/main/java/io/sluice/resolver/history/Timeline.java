package io.sluice.resolver.history;

import static io.sluice.proto.directory.HistoryGap.HISTORY_GAP_TRIMMED;
import static io.sluice.proto.directory.HistoryGap.HISTORY_GAP_UNINDEXED;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.sluice.proto.directory.HistoryGap;
import io.sluice.proto.state.Seal;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import io.sluice.proto.state.Trail;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.merge.Markers;
import io.sluice.resolver.merge.Merge;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The past of one entry, which is a name's or an atespace's, as of the moment at which that entry was read. Its unsealed
 * records count as its last seal. Confined to one read.
 */
public final class Timeline {
    /**
     * The state at some time.
     *
     * @param position follows the last record that it reflects; zero if there is none
     */
    public record Past(StoredActor state, long position) {
        /** A name's state, once its atespace's documents, as of {@code sharedPosition}, have reached it. */
        public StoredActor resolvedWith(List<StoredDocument> shared, long sharedPosition) {
            long latest = Math.max(position, sharedPosition);
            return Merge.refresh(state, new Arrival(latest - 1, 0), shared).state().toBuilder()
                    .setPosition(latest)
                    .build();
        }
    }

    private final Seals seals;
    private final Replay log;
    private final long sinceMillis;
    private final long forgottenUntilMillis;
    private final boolean hasEntry;
    // Later seals were made after the entry was read, and may not be committed.
    private final @Nullable Seal last;

    // The latest replay, since a history asks for one seal's records one by one.
    private List<Change> replayed = List.of();

    private Timeline(StoredActor entry, Seals seals, Replay log, long sinceMillis, boolean forgettable) {
        this.seals = seals;
        this.log = log;
        this.sinceMillis = sinceMillis;
        forgottenUntilMillis = forgettable ? sinceMillis : 0;
        hasEntry = Trails.position(entry) > 0;
        last = Trails.unsealed(entry)
                .orElseGet(() ->
                        seals.atOrBefore(entry.hasTrail() ? entry.getTrail().getLastOffset() : Long.MAX_VALUE));
    }

    /** A name's past, given its partition's {@link Trails#sinceMillis}. */
    public static Timeline ofName(StoredActor entry, Seals seals, Replay log, long sinceMillis) {
        return new Timeline(entry, seals, log, sinceMillis, true);
    }

    /** No release forgets an atespace's entry, so one that is absent never was. */
    public static Timeline ofAtespace(StoredActor entry, Seals seals, Replay log, long sinceMillis) {
        return new Timeline(entry, seals, log, sinceMillis, false);
    }

    /** The position that has to be committed before anything here may be shown. */
    public long position() {
        return last == null ? 0 : lastOffset(last) + 1;
    }

    /** The state after the records that had reached the log by {@code millis}. It replays at most one seal. */
    public Past at(long millis) throws GapException {
        Seal base = lastSealBy(millis);
        Past past = base == null
                ? new Past(StoredActor.getDefaultInstance(), 0)
                : new Past(base.getState(), lastOffset(base) + 1);
        Seal next = atOrAfter(past.position);
        boolean listed = next == null ? hasEntry : !next.getTrail().getFromNothing();
        if (next != null) {
            for (Change change : replay(next)) {
                if (change.arrival().logMillis() > millis) {
                    break;
                }
                past = new Past(change.step().state(), change.arrival().position());
                listed = true;
            }
        }
        // Between entries, an earlier release may have known the name and forgotten it. If the state is one that
        // never expires, that release also forgot the records that ended it.
        boolean lasting = past.state.getPosition() != 0 && past.state.getExpiresMillis() == 0;
        if (!listed && (lasting || millis < forgottenUntilMillis)) {
            throw new GapException(unindexed());
        }
        return new Past(Markers.expire(past.state, millis), past.position);
    }

    /** The offset of the latest record below {@code offset}, or -1. It reads nothing from the log. */
    long offsetBefore(long offset) {
        Seal seal = atOrAfter(offset);
        if (seal != null) {
            for (long listed : Lists.reverse(seal.getTrail().getOffsetsList())) {
                if (listed < offset) {
                    return listed;
                }
            }
        }
        seal = atOrBefore(offset - 1);
        return seal == null ? -1 : lastOffset(seal);
    }

    /** The record at an offset that {@link #offsetBefore} gave. */
    Change change(long offset) throws GapException {
        Seal seal = requireNonNull(atOrAfter(offset));
        return replay(seal).get(seal.getTrail().getOffsetsList().indexOf(offset));
    }

    /** The state after the record at such an offset. */
    StoredActor stateAfter(long offset) throws GapException {
        Seal seal = requireNonNull(atOrAfter(offset));
        return lastOffset(seal) == offset
                ? seal.getState()
                : change(offset).step().state();
    }

    /** What may lie before the first record. */
    HistoryGap start() {
        return forgottenUntilMillis == 0 ? HistoryGap.HISTORY_GAP_NONE : unindexed();
    }

    /** A rebuild is no remedy once the log has lost its start. */
    private HistoryGap unindexed() {
        return log.logMillis(0).isPresent() ? HISTORY_GAP_UNINDEXED : HISTORY_GAP_TRIMMED;
    }

    /** Searches by offset, as the keys cannot be by time: a log's clock may step back when its leader changes. */
    private @Nullable Seal lastSealBy(long millis) {
        if (last == null || endMillis(last) <= millis) {
            return last;
        }
        Seal found = null;
        long low = 0;
        long high = lastOffset(last) - 1;
        while (low <= high) {
            long middle = (low + high) >>> 1;
            Seal seal = seals.atOrBefore(middle);
            if (seal == null || lastOffset(seal) < low) {
                low = middle + 1;
            } else if (endMillis(seal) <= millis) {
                found = seal;
                low = middle + 1;
            } else {
                high = lastOffset(seal) - 1;
            }
        }
        return found;
    }

    /** A time from which the seal's state held. */
    private long endMillis(Seal seal) {
        if (!isStartingPoint(seal)) {
            return seal.getTrail().getLastMillis();
        }
        return log.logMillis(lastOffset(seal)).orElse(sinceMillis == 0 ? Long.MAX_VALUE : sinceMillis);
    }

    private List<Change> replay(Seal seal) throws GapException {
        if (isStartingPoint(seal)) {
            throw new GapException(unindexed());
        }
        Trail trail = seal.getTrail();
        if (!replayed.isEmpty() && replayed.getFirst().arrival().offset() == trail.getOffsets(0)) {
            return replayed;
        }
        Seal previous = trail.getFromNothing() ? null : seals.atOrBefore(trail.getOffsets(0) - 1);
        StoredActor state = previous == null ? StoredActor.getDefaultInstance() : previous.getState();
        List<Change> changes = new ArrayList<>();
        for (long offset : trail.getOffsetsList()) {
            Change change = log.apply(state, offset);
            if (change == null) {
                throw new GapException(HISTORY_GAP_TRIMMED);
            }
            changes.add(change);
            state = change.step().state();
        }
        // The registry may since have gained or lost a schema, and a record would then not do what it did.
        if (!substance(state).equals(substance(seal.getState()))) {
            throw new GapException(HISTORY_GAP_UNINDEXED);
        }
        replayed = List.copyOf(changes);
        return replayed;
    }

    /** Leaves out what fan-out changes, and reasons, which another release may word differently. */
    private static StoredActor substance(StoredActor state) {
        return state.toBuilder()
                .clearPublished()
                .clearPosition()
                .clearRejection()
                .setDoubt(state.getDoubt().toBuilder().clearCause())
                .build();
    }

    private @Nullable Seal atOrBefore(long offset) {
        return last == null || lastOffset(last) <= offset ? last : seals.atOrBefore(offset);
    }

    private @Nullable Seal atOrAfter(long offset) {
        if (last == null || lastOffset(last) < offset) {
            return null;
        }
        Seal seal = seals.atOrAfter(offset);
        return seal == null || lastOffset(seal) >= lastOffset(last) ? last : seal;
    }

    private static boolean isStartingPoint(Seal seal) {
        return seal.getTrail().getOffsetsCount() == 0;
    }

    private static long lastOffset(Seal seal) {
        return seal.getTrail().getLastOffset();
    }
}
