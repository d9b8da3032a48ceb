package io.sluice.pep.client.cache;

import io.sluice.pep.client.loop.Moment;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Tells pins when time alone, or progress alone, changes their entry's standing. Confined to the loop.
 *
 * <p>Proofs only move forward, so no entry can expire before the oldest proof that was last noted does. A healthy
 * cache is therefore walked about once per staleness bound.
 */
final class ExpiryWatch<K, V> {
    private static final long WALK_IN_DOUBT_MILLIS = 1_000;

    private final Collection<Entry<K, V>> entries;
    private final long boundMillis;
    private @Nullable Moment oldestProof;
    private boolean anyInDoubt;
    private Moment walked = Moment.NEVER;

    ExpiryWatch(Collection<Entry<K, V>> entries, long boundMillis) {
        this.entries = entries;
        this.boundMillis = boundMillis;
    }

    /** Notes the proof of an entry that has an answer. */
    void note(Entry<K, V> entry, Moment now) {
        Moment proof = entry.view().completeUntil(now);
        entry.inDoubt = now.millisSince(proof) > boundMillis;
        if (entry.inDoubt) {
            anyInDoubt = true;
        } else {
            entry.onceCurrent = true;
            oldestProof = oldestProof == null ? proof : now.older(oldestProof, proof);
        }
    }

    void onProgress(Moment now) {
        if (anyInDoubt) {
            walk(now);
        }
    }

    void onTick(Moment now) {
        // A wall clock that is set back revives entries without any progress, and they must be watched again.
        if ((oldestProof != null && now.millisSince(oldestProof) > boundMillis)
                || (anyInDoubt && now.millisSince(walked) >= WALK_IN_DOUBT_MILLIS)) {
            walk(now);
        }
    }

    private void walk(Moment now) {
        walked = now;
        oldestProof = null;
        anyInDoubt = false;
        for (Entry<K, V> entry : entries) {
            if (entry.view().proof() != null) {
                boolean wasInDoubt = entry.inDoubt;
                note(entry, now);
                if (wasInDoubt || entry.inDoubt) {
                    entry.recheckPins(now);
                }
            }
        }
    }
}
