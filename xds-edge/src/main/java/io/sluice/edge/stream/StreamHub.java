package io.sluice.edge.stream;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.xds.ResourceTypes;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All of an edge's streams, and the snapshot that they are served from. Confined to its {@link Scheduler}'s thread,
 * where it never waits for a client. The same calls in the same order give the same responses.
 *
 * <pre>
 * suspended --advance--&gt; serving     streams are accepted from here on
 * serving   --advance--&gt; serving     subscribers hear of the changes
 * any       --suspend--&gt; suspended   every stream is closed, and new ones are refused
 * any       --drain----&gt; draining    for good: new streams are refused, and open ones are served until each is closed
 * </pre>
 */
public final class StreamHub {
    private static final Logger LOG = LoggerFactory.getLogger(StreamHub.class);
    private static final String DRAINING = "this edge is shutting down";
    private static final Duration DRAIN_STEP = Duration.ofMillis(100);

    /** The longest that {@link #drain} takes. */
    public static final Duration DRAIN_TIME = Duration.ofSeconds(3);

    private final Scheduler scheduler;
    private final StreamLimits limits;
    private final StreamMetrics metrics;
    private final Map<String, WatchIndex> indexes = new LinkedHashMap<>();
    private final Set<DeltaStream> streams = new LinkedHashSet<>();
    private final Set<DeltaStream> holdingBack = new LinkedHashSet<>();
    private final SequencedSet<DeltaStream> toFlush = new LinkedHashSet<>();
    private final Shares shares = new Shares();
    private int nameCount;
    private boolean draining;
    private String suspension = "this edge is catching up";
    private @Nullable Snapshot snapshot;

    /** Starts suspended. It will serve {@code types} and {@code Progress}, and ignore requests for any other type. */
    public StreamHub(
            List<? extends ResourceType> types, Scheduler scheduler, StreamLimits limits, MeterRegistry registry) {
        this.scheduler = scheduler;
        this.limits = limits;
        types.forEach(type -> indexes.put(type.url(), new WatchIndex(type)));
        indexes.put(ResourceTypes.PROGRESS, new WatchIndex(new NoResources(ResourceTypes.PROGRESS)));
        this.metrics = new StreamMetrics(registry, indexes.keySet());
    }

    /** Opens a stream. If it is refused, closes the transport and returns null. */
    public @Nullable DeltaStream open(Client client, Transport transport) {
        String outage = outage();
        if (client.allowedTypes().isEmpty()) {
            end(client, transport, CloseReason.FORBIDDEN, client.identity() + " is not a client of this edge");
        } else if (outage != null) {
            end(client, transport, CloseReason.UNAVAILABLE, outage);
        } else if (streams.size() >= limits.streams() && !shedStream(client)) {
            end(client, transport, CloseReason.OVER_LIMIT, streamLimit());
        } else {
            DeltaStream stream = new DeltaStream(this, client, transport);
            streams.add(stream);
            shares.add(stream);
            if (stream.isHoldingBack()) {
                holdingBack.add(stream);
            }
            countStreams();
            return stream;
        }
        return null;
    }

    /**
     * Serves from {@code next}, which the hub closes when it has no more use for it.
     *
     * @param changes everything that differs from the previous snapshot, in order; unused if the hub was suspended
     */
    public void advance(Snapshot next, List<Change> changes) {
        if (snapshot != null && !next.log().continues(snapshot.log())) {
            // Each client comes back with its positions, and is held back by them.
            suspend("this edge's log has been replaced or rewound");
        }
        replaceSnapshot(next);
        for (WatchIndex index : indexes.values()) {
            changes.forEach(index::apply);
        }
        if (!holdingBack.isEmpty()) {
            holdingBack.forEach(stream -> stream.release(next.log()));
            holdingBack.removeIf(stream -> !stream.isHoldingBack());
            countStreams();
        }
        // Emptied one by one, since clearing a hash set takes as long as the largest fan-out that it ever held.
        while (!toFlush.isEmpty()) {
            toFlush.removeFirst().flush();
        }
    }

    /** Closes every stream and the snapshot. Until the next {@link #advance}, clients are told {@code reason}. */
    public void suspend(String reason) {
        suspension = reason;
        List.copyOf(streams).forEach(stream -> stream.close(CloseReason.UNAVAILABLE, reason));
        replaceSnapshot(null);
    }

    /**
     * Closes the streams a few at a time, so that their clients do not all resume on the other edges at once, and then
     * runs {@code onDrained}.
     */
    public void drain(Runnable onDrained) {
        draining = true;
        int steps = (int) DRAIN_TIME.dividedBy(DRAIN_STEP);
        drainStep((streams.size() + steps - 1) / steps, onDrained);
    }

    /** Why the hub is sending its clients away, or null if it is serving. */
    public @Nullable String outage() {
        if (draining) {
            return DRAINING;
        }
        return snapshot == null ? suspension : null;
    }

    Snapshot snapshot() {
        return requireNonNull(snapshot, "no stream is open while the hub is suspended");
    }

    Collection<DeltaStream> streams() {
        return streams;
    }

    Collection<WatchIndex> indexes() {
        return indexes.values();
    }

    Scheduler scheduler() {
        return scheduler;
    }

    StreamLimits limits() {
        return limits;
    }

    StreamMetrics metrics() {
        return metrics;
    }

    @Nullable
    WatchIndex index(String typeUrl) {
        return indexes.get(typeUrl);
    }

    /** Closes the largest holders' streams until the names that {@code asker} has added fit. */
    void shedNames(DeltaStream asker) {
        // Closing the asker gives back at least what it added, so it is open whenever the loop goes round.
        while (nameCount > limits.names()) {
            shares.payerForNames(asker)
                    .close(
                            CloseReason.OVER_LIMIT,
                            "this edge's streams may hold at most " + limits.names()
                                    + " names in all, and this client holds the most");
        }
    }

    void countNames(DeltaStream stream, int difference) {
        shares.countNames(stream, difference);
        nameCount += difference;
        metrics.names(nameCount);
    }

    void flushAfterChanges(DeltaStream stream) {
        toFlush.add(stream);
    }

    void remove(DeltaStream stream) {
        streams.remove(stream);
        shares.remove(stream);
        holdingBack.remove(stream);
        countStreams();
    }

    void end(Client client, Transport transport, CloseReason reason, String message) {
        metrics.closed(reason);
        if (reason != CloseReason.FINISHED && reason != CloseReason.UNAVAILABLE) {
            LOG.warn("Closed a stream of {}: {}", client.identity(), message);
        }
        transport.close(reason, message);
    }

    private boolean shedStream(Client newcomer) {
        DeltaStream payer = shares.payerForStream(newcomer.identity());
        if (payer != null) {
            payer.close(CloseReason.OVER_LIMIT, streamLimit() + ", and this client holds the most");
        }
        return payer != null;
    }

    private String streamLimit() {
        return "this edge takes at most " + limits.streams() + " streams";
    }

    private void drainStep(int count, Runnable onDrained) {
        streams.stream().limit(count).toList().forEach(stream -> stream.close(CloseReason.UNAVAILABLE, DRAINING));
        if (streams.isEmpty()) {
            onDrained.run();
        } else {
            scheduler.schedule(DRAIN_STEP, () -> drainStep(count, onDrained));
        }
    }

    private void countStreams() {
        metrics.streams(streams.size(), holdingBack.size());
    }

    private void replaceSnapshot(@Nullable Snapshot next) {
        if (snapshot != null) {
            snapshot.close();
        }
        snapshot = next;
    }
}
