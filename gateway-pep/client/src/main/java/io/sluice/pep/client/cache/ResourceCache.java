package io.sluice.pep.client.cache;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.client.cache.View.Versioned;
import io.sluice.pep.client.loop.Moment;
import io.sluice.pep.client.stream.EdgeSession;
import io.sluice.pep.client.stream.StreamProgress;
import io.sluice.pep.client.stream.Subscriber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The resources of one type that this process has needed lately. A name is subscribed to exactly while it has an entry,
 * and a pinned entry counts against the limit like any other. Confined to the session's loop, except where a method
 * says otherwise.
 *
 * <pre>
 * (none)                               → UNKNOWN                       first pinned; subscribes
 * UNKNOWN, PRESENT, ABSENT, UNREADABLE → PRESENT, ABSENT, UNREADABLE   the edge answers, or pushes a change
 * any                                  → NO_ROOM                       a new version does not fit; unsubscribes
 * any, unpinned                        → RETIRED                       evicted; unsubscribes
 * any                                  → RETIRED                       the session closes
 * </pre>
 */
public final class ResourceCache<K, V> implements Subscriber {
    private final ResourceType<K, V> type;
    private final EdgeSession session;
    private final int maxEntries;
    private final long maxBytes;
    private final long maxStalenessMillis;

    /** For hits, which come from any thread and should not have to spell out a name. */
    private final Map<K, Entry<K, V>> byKey = new ConcurrentHashMap<>();

    /** For the edge's answers. Ordered, so that a simulation replays exactly. */
    private final Map<String, Entry<K, V>> byName = new LinkedHashMap<>();

    private final IdleQueue<K, V> idle;
    private final ExpiryWatch<K, V> expiry;
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean closed;

    private ResourceCache(
            ResourceType<K, V> type, EdgeSession session, int maxEntries, long maxBytes, Duration maxStaleness) {
        this.type = type;
        this.session = session;
        this.maxEntries = maxEntries;
        this.maxBytes = maxBytes;
        this.maxStalenessMillis = maxStaleness.toMillis();
        this.idle = new IdleQueue<>(session.loop(), this::forget);
        this.expiry = new ExpiryWatch<>(byName.values(), maxStalenessMillis);
    }

    /** Adds a cache to a session that has yet to start. */
    public static <K, V> ResourceCache<K, V> on(
            EdgeSession session, ResourceType<K, V> type, int maxEntries, long maxBytes, Duration maxStaleness) {
        ResourceCache<K, V> cache = new ResourceCache<>(type, session, maxEntries, maxBytes, maxStaleness);
        session.register(cache);
        return cache;
    }

    /** Safe on any thread, and takes no lock. */
    public @Nullable Entry<K, V> find(K key) {
        return byKey.get(key);
    }

    /** The encoded size of all the resources held. Safe on any thread. */
    public long bytes() {
        return bytes.get();
    }

    /** Safe on any thread. */
    public Moment now() {
        return session.loop().now();
    }

    /** Safe on any thread. */
    public int size() {
        return byKey.size();
    }

    /** Safe on any thread. */
    public boolean isClosed() {
        return closed;
    }

    /** Pins the entry for {@code key}, subscribing if it is new. Null if the cache is closed, or full of pins. */
    public @Nullable Entry<K, V> pin(K key, Pin pin) {
        assert session.loop().isCurrentThread();
        Entry<K, V> entry = byKey.get(key);
        if (entry == null) {
            if (closed || !evictUntil(() -> byName.size() < maxEntries)) {
                return null;
            }
            entry = new Entry<>(this, key, type.name(key));
            byKey.put(key, entry);
            byName.put(entry.name(), entry);
            session.subscribe(typeUrl(), entry.name());
        }
        entry.pin(pin);
        return entry;
    }

    @Override
    public String typeUrl() {
        return type.typeUrl();
    }

    @Override
    public List<Subscription> subscriptions() {
        List<Subscription> pinned = new ArrayList<>(byName.size());
        List<Subscription> others = new ArrayList<>();
        for (Entry<K, V> entry : byName.values()) {
            Versioned<V> held = entry.view().resource();
            (entry.isPinned() ? pinned : others)
                    .add(new Subscription(entry.name(), held == null ? null : held.version()));
        }
        pinned.addAll(others);
        return pinned;
    }

    @Override
    public void onValue(String name, String version, Any body, StreamProgress progress)
            throws InvalidProtocolBufferException {
        Entry<K, V> entry = byName.get(name);
        if (entry == null) {
            return;
        }
        if (entry.view().holds(version)) {
            answer(entry, Standing.PRESENT, entry.view().resource(), progress);
            return;
        }
        int size = body.getValue().size();
        // An idle entry may be evicted to make room for itself.
        boolean fits = evictUntil(() -> !isCached(entry) || bytes.get() - entry.bytes + size <= maxBytes);
        if (!fits) {
            forget(entry);
            entry.displace();
            entry.recheckPins(now());
        } else if (isCached(entry)) {
            Versioned<V> resource = new Versioned<>(version, type.decode(body));
            weigh(entry, size);
            answer(entry, Standing.PRESENT, resource, progress);
        }
    }

    @Override
    public void onUnchanged(String name, String version, StreamProgress progress) {
        Entry<K, V> entry = byName.get(name);
        // An entry with no answer has replaced the one that announced the version, and has its own answer coming.
        if (entry == null || entry.view().answer() == Standing.UNKNOWN) {
            return;
        }
        if (!entry.view().holds(version)) {
            throw new InvalidInputException("", "has no body, and is not the version held");
        }
        answer(entry, Standing.PRESENT, entry.view().resource(), progress);
    }

    @Override
    public void onRemoved(String name, StreamProgress progress) {
        answer(byName.get(name), Standing.ABSENT, null, progress);
    }

    @Override
    public void onUnreadable(String name, StreamProgress progress) {
        answer(byName.get(name), Standing.UNREADABLE, null, progress);
    }

    @Override
    public void onProgress() {
        expiry.onProgress(now());
    }

    @Override
    public void onTick() {
        Moment now = now();
        expiry.onTick(now);
        // What is dropped during an outage cannot be fetched again, and a hold may yet come to revive it.
        if (session.isCurrent(now) && !isHeld(now)) {
            idle.retireUnused();
        }
    }

    @Override
    public void onClose() {
        closed = true;
        byKey.clear();
        Moment now = now();
        for (Entry<K, V> entry : byName.values()) {
            entry.replace(View.unanswered(Standing.RETIRED));
            entry.recheckPins(now);
        }
        byName.clear();
        bytes.set(0);
    }

    void onIdle(Entry<K, V> entry) {
        idle.add(entry);
    }

    long maxStalenessMillis() {
        return maxStalenessMillis;
    }

    boolean isHeld(Moment now) {
        return session.isHeld(now);
    }

    /** Whether there was enough to evict. Entries that live on a hold never make way, since none could come back. */
    private boolean evictUntil(BooleanSupplier hasRoom) {
        while (!hasRoom.getAsBoolean()) {
            Moment now = now();
            if ((isHeld(now) && !session.isCurrent(now)) || !idle.retireOne()) {
                return false;
            }
        }
        return true;
    }

    private boolean isCached(Entry<K, V> entry) {
        return entry.equals(byName.get(entry.name()));
    }

    private void weigh(Entry<K, V> entry, int size) {
        bytes.addAndGet((long) size - entry.bytes);
        entry.bytes = size;
    }

    /** Stores, then wakes: whoever is woken must find the answer in the cache. */
    private void answer(
            @Nullable Entry<K, V> entry, Standing answer, @Nullable Versioned<V> resource, StreamProgress progress) {
        if (entry == null) {
            return;
        }
        if (resource == null) {
            weigh(entry, 0);
        } else if (entry.view().resource() == null) {
            // A backlog can bring a grant that has since ended. Having trusted a denial is no reason to hold that.
            entry.onceCurrent = false;
        }
        Moment now = now();
        StreamProgress.Partition proof = progress.partitionOf(type.actor(entry.key()));
        entry.replace(new View<>(answer, resource, proof, entry.view().completeUntil(now)));
        expiry.note(entry, now);
        entry.recheckPins(now);
    }

    private void forget(Entry<K, V> entry) {
        // One that was dropped for want of room may still be in the idle queue, after its name has come back.
        if (!isCached(entry)) {
            return;
        }
        weigh(entry, 0);
        byKey.remove(entry.key());
        byName.remove(entry.name());
        session.unsubscribe(typeUrl(), entry.name());
    }
}
