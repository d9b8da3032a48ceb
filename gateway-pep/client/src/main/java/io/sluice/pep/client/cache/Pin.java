package io.sluice.pep.client.cache;

import io.sluice.pep.client.loop.Moment;

/** Keeps an {@link Entry} in its cache, and follows it. */
public interface Pin {
    /** The entry's standing or version may have changed. Called on the loop with no lock held; must not throw. */
    void recheck(Moment now);
}
