package io.sluice.edge.stream;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What each client identity holds of an edge, so that when the edge is full the largest holder pays and not whoever
 * asked last. A quota would have to be guessed, because a whole fleet may share one identity. Confined to the hub's
 * thread.
 */
final class Shares {
    private static final class Share {
        final SequencedSet<DeltaStream> streams = new LinkedHashSet<>();
        int names;
    }

    private final Map<String, Share> byIdentity = new LinkedHashMap<>();

    void add(DeltaStream stream) {
        byIdentity
                .computeIfAbsent(stream.identity(), identity -> new Share())
                .streams
                .add(stream);
    }

    void remove(DeltaStream stream) {
        Share share = shareOf(stream);
        share.streams.remove(stream);
        if (share.streams.isEmpty()) {
            byIdentity.remove(stream.identity());
        }
    }

    void countNames(DeltaStream stream, int difference) {
        shareOf(stream).names += difference;
    }

    /** The largest stream of the identity with the most names. Ties go against {@code asker}. */
    DeltaStream payerForNames(DeltaStream asker) {
        Share most = largest(shareOf(asker), byIdentity.values(), share -> share.names);
        DeltaStream first = most.streams.contains(asker) ? asker : oldest(most);
        return largest(first, most.streams, DeltaStream::nameCount);
    }

    /** The stream that must make way for one of {@code identity}'s, or null if that would leave the edge no fairer. */
    @Nullable
    DeltaStream payerForStream(String identity) {
        Share own = byIdentity.getOrDefault(identity, new Share());
        Share most = largest(own, byIdentity.values(), share -> share.streams.size());
        return most.streams.size() > own.streams.size() + 1 ? oldest(most) : null;
    }

    private Share shareOf(DeltaStream stream) {
        return requireNonNull(byIdentity.get(stream.identity()));
    }

    private static DeltaStream oldest(Share share) {
        return share.streams.getFirst();
    }

    private static <T> T largest(T first, Iterable<T> rivals, ToIntFunction<T> size) {
        T found = first;
        for (T rival : rivals) {
            if (size.applyAsInt(rival) > size.applyAsInt(found)) {
                found = rival;
            }
        }
        return found;
    }
}
