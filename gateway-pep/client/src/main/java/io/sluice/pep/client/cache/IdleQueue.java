package io.sluice.pep.client.cache;

import io.sluice.pep.client.loop.Loop;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * Chooses entries to evict, by the second-chance method: a hit only sets a flag on its entry, and an entry that
 * reaches the head with the flag set goes to the back. Any thread adds; only the loop takes.
 *
 * <p>A general cache would need a write on every pin and unpin, and may refuse the very entry that a request is
 * waiting for.
 */
final class IdleQueue<K, V> {
    /** An entry goes after being unused for between one and two of these. */
    private static final long IDLE_MILLIS = Duration.ofMinutes(5).toMillis();

    /** Keeps the cost of a miss constant when nearly every entry is in use. */
    private static final int MOST_SPARED = 64;

    private record Place<K, V>(Entry<K, V> entry, long sinceMillis) {}

    private final Queue<Place<K, V>> places = new ConcurrentLinkedQueue<>();
    private final Loop loop;
    private final Consumer<Entry<K, V>> onRetired;

    IdleQueue(Loop loop, Consumer<Entry<K, V>> onRetired) {
        this.loop = loop;
        this.onRetired = onRetired;
    }

    void add(Entry<K, V> entry) {
        places.add(new Place<>(entry, loop.now().monotonicMillis()));
    }

    /** Retires one entry, unless every one is pinned. */
    boolean retireOne() {
        int spared = 0;
        for (Place<K, V> head = places.poll(); head != null; head = places.poll()) {
            Entry.Review review = review(head.entry(), spared < MOST_SPARED);
            if (review == Entry.Review.RETIRED) {
                return true;
            }
            if (review == Entry.Review.SPARED) {
                spared++;
            }
        }
        return false;
    }

    void retireUnused() {
        long queuedBy = loop.now().monotonicMillis() - IDLE_MILLIS;
        for (Place<K, V> head = places.peek(); head != null && head.sinceMillis() <= queuedBy; head = places.peek()) {
            review(places.remove().entry(), true);
        }
    }

    private Entry.Review review(Entry<K, V> entry, boolean spareIfUsed) {
        Entry.Review review = entry.review(spareIfUsed);
        if (review == Entry.Review.SPARED) {
            add(entry);
        } else if (review == Entry.Review.RETIRED) {
            onRetired.accept(entry);
        }
        return review;
    }
}
