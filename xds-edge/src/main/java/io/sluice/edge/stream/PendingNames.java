package io.sluice.edge.stream;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions that one stream owes an answer, oldest first. Confined to the hub's thread.
 *
 * <p>Each appears once however often it changes, and keeps its place. A client that stops reading therefore costs no
 * more than its subscriptions, and a busy name cannot starve the others.
 */
final class PendingNames {
    private final SequencedSet<Subscription> queue = new LinkedHashSet<>();
    private final SequencedSet<Subscription> ahead = new LinkedHashSet<>();
    private final Map<Integer, Set<Subscription>> parked = new HashMap<>();
    private final BitSet held = new BitSet();
    private long nextTicket;

    /** Parks the names of a partition as they are added, until it is released. */
    void hold(int partition) {
        held.set(partition);
    }

    void release(int partition) {
        held.clear(partition);
        Set<Subscription> waiting = parked.remove(partition);
        if (waiting != null) {
            waiting.forEach(this::add);
        }
    }

    boolean isHeld(int partition) {
        return held.get(partition);
    }

    int heldCount() {
        return held.cardinality();
    }

    void add(Subscription subscription) {
        enqueue(subscription, queue);
    }

    /** Adds a subscription in front of all that came by {@link #add}, unless it already has a place. */
    void addAhead(Subscription subscription) {
        enqueue(subscription, ahead);
    }

    boolean contains(Subscription subscription) {
        return queue.contains(subscription)
                || ahead.contains(subscription)
                || parked.getOrDefault(subscription.watch.partition, Set.of()).contains(subscription);
    }

    int backlog() {
        return queue.size();
    }

    void remove(Subscription subscription) {
        Set<Subscription> waiting = parked.get(subscription.watch.partition);
        if (waiting != null) {
            waiting.remove(subscription);
        }
        queue.remove(subscription);
        ahead.remove(subscription);
    }

    /** Takes the next subscription that is not parked. */
    @Nullable
    Subscription poll() {
        SequencedSet<Subscription> line = ahead.isEmpty() ? queue : ahead;
        return line.isEmpty() ? null : line.removeFirst();
    }

    boolean isEmpty() {
        return queue.isEmpty() && ahead.isEmpty();
    }

    /** Marks the present end of the queue, for {@link #hasDrainedTo}. */
    long end() {
        return nextTicket;
    }

    boolean hasDrainedTo(long end) {
        return hasDrainedTo(queue, end) && hasDrainedTo(ahead, end);
    }

    private void enqueue(Subscription subscription, Set<Subscription> line) {
        Watch watch = subscription.watch;
        if (watch.owner != null && held.get(watch.partition)) {
            parked.computeIfAbsent(watch.partition, partition -> new LinkedHashSet<>())
                    .add(subscription);
        } else if (!queue.contains(subscription) && !ahead.contains(subscription)) {
            line.add(subscription);
            subscription.ticket = nextTicket++;
        }
    }

    private static boolean hasDrainedTo(SequencedSet<Subscription> line, long end) {
        return line.isEmpty() || line.getFirst().ticket >= end;
    }
}
