package io.sluice.pep.client.cache;

import io.sluice.pep.client.loop.Moment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One subscribed resource. Only the loop replaces its view; any thread may read that, and pin or unpin. The entry's
 * monitor guards its pins and is held for a few instructions, so Actors never contend with each other.
 */
public final class Entry<K, V> {
    /** What became of an entry at the head of the idle queue. */
    enum Review {
        PINNED,
        SPARED,
        RETIRED
    }

    private final ResourceCache<K, V> cache;
    private final K key;
    private final String name;
    private volatile View<V> view = View.unanswered(Standing.UNKNOWN);

    private final Set<Pin> pins = new LinkedHashSet<>();
    private boolean queued;
    private boolean usedSinceQueued;

    /** Whether the loop last found the answer unproved. Confined to the loop. */
    boolean inDoubt;

    /** The encoded size of the resource held. Confined to the loop. */
    int bytes;

    /** Whether it was ever within the staleness bound. A hold prolongs trust, and gives none for the first time. */
    volatile boolean onceCurrent;

    Entry(ResourceCache<K, V> cache, K key, String name) {
        this.cache = cache;
        this.key = key;
        this.name = name;
    }

    public K key() {
        return key;
    }

    public View<V> view() {
        return view;
    }

    /** What {@code seen}, a view of this entry, is worth at {@code now}. */
    public Standing standing(View<V> seen, Moment now) {
        Standing standing = seen.standing(now, cache.maxStalenessMillis());
        return standing == Standing.STALE && onceCurrent && cache.isHeld(now) ? seen.answer() : standing;
    }

    /**
     * Adds {@code pin} if {@code seen} is still this entry's view, and stands as present.
     *
     * <p>Checking under the monitor means that a change or an expiry either refuses the pin or finds it. Reading the
     * clock here means that a process that was paused grants nothing before its loop has caught up.
     */
    @SuppressWarnings("ReferenceEquality") // An equal view may have come after a different one.
    public synchronized boolean pinIfCurrent(Pin pin, View<V> seen) {
        if (view != seen || standing(seen, cache.now()) != Standing.PRESENT) {
            return false;
        }
        pin(pin);
        return true;
    }

    public synchronized void unpin(Pin pin) {
        if (pins.remove(pin) && pins.isEmpty() && !queued) {
            queued = true;
            usedSinceQueued = false;
            cache.onIdle(this);
        }
    }

    String name() {
        return name;
    }

    synchronized void pin(Pin pin) {
        pins.add(pin);
        usedSinceQueued = true;
    }

    synchronized boolean isPinned() {
        return !pins.isEmpty();
    }

    synchronized void replace(View<V> next) {
        view = next;
    }

    /** Ends this entry for want of room, and keeps it from joining the idle queue when its pins go. */
    synchronized void displace() {
        view = View.unanswered(Standing.NO_ROOM);
        queued = true;
    }

    void recheckPins(Moment now) {
        List<Pin> snapshot;
        synchronized (this) {
            snapshot = List.copyOf(pins);
        }
        snapshot.forEach(pin -> pin.recheck(now));
    }

    /** A pinned entry leaves the queue until its last pin goes, so that no search passes over it twice. */
    synchronized Review review(boolean spareIfUsed) {
        if (!pins.isEmpty()) {
            queued = false;
            return Review.PINNED;
        }
        if (usedSinceQueued && spareIfUsed) {
            usedSinceQueued = false;
            return Review.SPARED;
        }
        view = View.unanswered(Standing.RETIRED);
        return Review.RETIRED;
    }
}
