package io.sluice.pep.ingress.routing;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.pep.client.BindingWatch;
import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import io.sluice.proto.v1.ActorBinding;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Actors that were resumed and have been used lately. A name is watched at the edge exactly while it has an entry,
 * and only a successful resume makes one. Confined to the loop, except where a method says otherwise.
 *
 * <p>Entries make way by the second-chance method, so that a hit writes at most a flag.
 */
final class BindingCache {
    /** An entry goes after being unused for between one and two of these. */
    static final Duration IDLE = Duration.ofMinutes(5);

    private static final Logger log = LoggerFactory.getLogger(BindingCache.class);
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);

    /** Keeps the cost of making room constant when nearly every entry is in use. */
    private static final int MOST_SPARED = 64;

    /** An entry's place in the queue. */
    private static final class Slot {
        final ActorName actor;
        final CacheEntry entry;
        long queuedMillis;

        /** Set from any thread. */
        volatile boolean used;

        Slot(ActorName actor, CacheEntry entry) {
            this.actor = actor;
            this.entry = entry;
        }
    }

    private final Loop loop;
    private final @Nullable BindingWatch watch;
    private final int maxEntries;
    private final Map<ActorName, Slot> slots = new ConcurrentHashMap<>();
    private final SequencedSet<Slot> queue = new LinkedHashSet<>();
    private final Counter hits;
    private final Counter misses;
    private final Map<Loss, Counter> evictions = new EnumMap<>(Loss.class);
    private Loop.@Nullable Timer nextSweep;

    /** With a {@code maxEntries} of zero it stores nothing, and only counts misses. */
    BindingCache(Loop loop, @Nullable BindingWatch watch, int maxEntries, MeterRegistry meters) {
        this.loop = loop;
        this.watch = watch;
        this.maxEntries = maxEntries;
        this.hits = Counter.builder("sluice.ingress.cache.hits")
                .description("Lookups that found a worker in the cache")
                .register(meters);
        this.misses = Counter.builder("sluice.ingress.cache.misses")
                .description("Lookups that found none")
                .register(meters);
        for (Loss cause : Loss.values()) {
            evictions.put(
                    cause,
                    Counter.builder("sluice.ingress.cache.evictions")
                            .description("Bindings taken out of service")
                            .tag("cause", cause.name().toLowerCase(Locale.ROOT))
                            .register(meters));
        }
        Gauge.builder("sluice.ingress.cache.entries", slots, Map::size)
                .description("Actors that are remembered, with or without a binding in service")
                .register(meters);
    }

    /** Safe on any thread. A hit takes no lock. */
    @Nullable
    Binding find(ActorName actor) {
        Binding binding = peek(actor);
        (binding == null ? misses : hits).increment();
        return binding;
    }

    /** As {@link #find}, but counts as neither a hit nor a miss. */
    @Nullable
    Binding peek(ActorName actor) {
        Slot slot = slots.get(actor);
        if (slot == null) {
            return null;
        }
        // Writing on every hit would pass the flag's cache line from core to core.
        if (!slot.used) {
            slot.used = true;
        }
        return slot.entry.find(loop.now());
    }

    /** Safe on any thread, and in effect when it returns. */
    void evict(Binding failed, Eviction cause) {
        Slot slot = slots.get(failed.actor());
        if (slot != null) {
            slot.entry.onFailed(failed, Loss.of(cause));
        }
    }

    /** Takes ate-api's answer to a call that was made at {@code asked}. */
    void store(Binding binding, Moment asked) {
        assert loop.isCurrentThread();
        Slot slot = slots.get(binding.actor());
        if (slot != null) {
            slot.used = true;
            slot.entry.onResumed(binding, asked, loop.now());
        } else if (maxEntries > 0) {
            for (int spared = 0; queue.size() >= maxEntries; spared++) {
                review(queue.getFirst(), spared < MOST_SPARED, Loss.CAPACITY);
            }
            add(binding);
        }
    }

    /** Takes ate-api's word that there is no such Actor. */
    void forget(ActorName actor) {
        assert loop.isCurrentThread();
        Slot slot = slots.get(actor);
        if (slot != null) {
            remove(slot, Loss.REMOVED);
        }
    }

    /** Nothing may be stored afterwards. */
    void close() {
        assert loop.isCurrentThread();
        if (nextSweep != null) {
            nextSweep.cancel();
        }
        slots.clear();
        queue.clear();
    }

    private void add(Binding binding) {
        ActorName actor = binding.actor();
        CacheEntry entry = new CacheEntry(binding, loop.now(), this::count);
        Slot slot = new Slot(actor, entry);
        slots.put(actor, slot);
        enqueue(slot);
        if (watch != null) {
            watch.watch(actor, (sent, proof) -> entry.onShown(routable(actor, sent), proof, loop.now()));
        }
        if (nextSweep == null) {
            nextSweep = loop.schedule(SWEEP_INTERVAL, this::sweep);
        }
    }

    private static @Nullable Binding routable(ActorName actor, @Nullable ActorBinding sent) {
        try {
            return sent == null ? null : Placements.read(actor, sent);
        } catch (InvalidInputException e) {
            // No fault of the edge's: a mutation may name a worker without its identity, or by its host name.
            log.debug("The edge's binding of {} cannot be routed to: {}", actor, e.getMessage());
            return null;
        }
    }

    private void sweep() {
        nextSweep = loop.schedule(SWEEP_INTERVAL, this::sweep);
        long queuedBy = loop.now().monotonicMillis() - IDLE.toMillis();
        while (!queue.isEmpty() && queue.getFirst().queuedMillis <= queuedBy) {
            review(queue.getFirst(), true, Loss.IDLE);
        }
    }

    private void review(Slot slot, boolean spareIfUsed, Loss cause) {
        if (slot.used && spareIfUsed) {
            slot.used = false;
            queue.remove(slot);
            enqueue(slot);
        } else {
            remove(slot, cause);
        }
    }

    private void enqueue(Slot slot) {
        slot.queuedMillis = loop.now().monotonicMillis();
        queue.add(slot);
    }

    private void remove(Slot slot, Loss cause) {
        slots.remove(slot.actor);
        queue.remove(slot);
        slot.entry.drop(cause);
        if (watch != null) {
            watch.unwatch(slot.actor);
        }
    }

    private void count(Loss cause) {
        Objects.requireNonNull(evictions.get(cause)).increment();
    }
}
