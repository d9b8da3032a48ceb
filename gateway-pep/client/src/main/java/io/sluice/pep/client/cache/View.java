package io.sluice.pep.client.cache;

import io.sluice.pep.client.loop.Moment;
import io.sluice.pep.client.stream.StreamProgress;
import org.jspecify.annotations.Nullable;

/**
 * One answer about a resource, with the proof of how current it is. Immutable, so a reader sees it whole.
 *
 * @param answer what the edge said; never {@link Standing#STALE}, which depends on when one asks
 * @param resource what the edge sent, if the answer is {@link Standing#PRESENT}
 * @param proof the resource's partition on the stream that gave this answer
 * @param inherited what earlier streams had proved. It still holds, because no edge answers from older state, and it
 *     covers the time until the new stream has proved as much
 */
public record View<V>(
        Standing answer, @Nullable Versioned<V> resource, StreamProgress.@Nullable Partition proof, Moment inherited) {

    /** A decoded resource. Equal versions mean equal content. */
    public record Versioned<V>(String version, V value) {}

    static <V> View<V> unanswered(Standing standing) {
        return new View<>(standing, null, null, Moment.NEVER);
    }

    /** Every change to the resource before the returned moment is reflected. */
    public Moment completeUntil(Moment now) {
        return proof == null ? inherited : now.younger(proof.completeUntil(), inherited);
    }

    public Standing standing(Moment now, long maxStalenessMillis) {
        if (proof == null) {
            return answer;
        }
        Moment completeUntil = completeUntil(now);
        if (now.millisSince(completeUntil) <= maxStalenessMillis) {
            return answer;
        }
        return completeUntil.equals(Moment.NEVER) ? Standing.UNKNOWN : Standing.STALE;
    }

    /** Whether this is that version of the resource. */
    public boolean holds(String version) {
        return resource != null && resource.version().equals(version);
    }
}
