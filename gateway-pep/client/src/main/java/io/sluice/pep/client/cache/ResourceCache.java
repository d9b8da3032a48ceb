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
import org.jspecify.annotations.Nullable;

/**
 * The resources of one type that this process has needed lately. A name is subscribed to exactly while it has an entry,
 * and a pinned entry counts against the limit like any other. Confined to the session's loop, except where a method
 * says otherwise.
 *
 * <pre>
 * (none)                               → UNKNOWN                       first pinned; subscribes
 * UNKNOWN, PRESENT, ABSENT, UNREADABLE → PRESENT, ABSENT, UNREADABLE   the edge answers, or pushes a change
 * any, unpinned                        → RETIRED                       evicted; unsubscribes
 * any                                  → RETIRED                       the session closes
 * </pre>
 */
public final class ResourceCache<K, V> implements Subscriber {
    private final ResourceType<K, V> type;
    private final EdgeSession session;
    private final int maxEntries;
    private final long maxStalenessMillis;

    /** For hits, which come from any thread and should not have to spell out a name. */
    private final Map<K, Entry<K, V>> byKey = new ConcurrentHashMap<>();

    /** For the edge's answers. Ordered, so that a simulation replays exactly. */
    private final Map<String, Entry<K, V>> byName = new LinkedHashMap<>();

    private final IdleQueue<K, V> idle;
    private final ExpiryWatch<K, V> expiry;
    private volatile boolean closed;

    private ResourceCache(ResourceType<K, V> type, EdgeSession session, int maxEntries, Duration maxStaleness) {
        this.type = type;
        this.session = session;
        this.maxEntries = maxEntries;
        this.maxStalenessMillis = maxStaleness.toMillis();
        this.idle = new IdleQueue<>(session.loop(), this::forget);
        this.expiry = new ExpiryWatch<>(byName.values(), maxStalenessMillis);
    }

    /** Adds a cache to a session that has yet to start. */
    public static <K, V> ResourceCache<K, V> on(
            EdgeSession session, ResourceType<K, V> type, int maxEntries, Duration maxStaleness) {
        ResourceCache<K, V> cache = new ResourceCache<>(type, session, maxEntries, maxStaleness);
        session.register(cache);
        return cache;
    }

    /** Safe on any thread, and takes no lock. */
    public @Nullable Entry<K, V> find(K key) {
        return byKey.get(key);
    }

    /** Safe on any thread. */
    public Standing standing(View<V> view, Moment now) {
        return view.standing(now, maxStalenessMillis);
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
            if (closed || (byName.size() >= maxEntries && !idle.retireOne())) {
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
        if (entry != null) {
            View<V> view = entry.view();
            Versioned<V> resource = view.holds(version) ? view.resource() : new Versioned<>(version, type.decode(body));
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
        expiry.onTick(now());
        idle.retireUnused();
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
    }

    void onIdle(Entry<K, V> entry) {
        idle.add(entry);
    }

    /** Stores, then wakes: whoever is woken must find the answer in the cache. */
    private void answer(
            @Nullable Entry<K, V> entry, Standing answer, @Nullable Versioned<V> resource, StreamProgress progress) {
        if (entry == null) {
            return;
        }
        Moment now = now();
        StreamProgress.Partition proof = progress.partitionOf(type.actor(entry.key()));
        entry.replace(new View<>(answer, resource, proof, entry.view().completeUntil(now)));
        expiry.note(entry, now);
        entry.recheckPins(now);
    }

    private void forget(Entry<K, V> entry) {
        byKey.remove(entry.key());
        byName.remove(entry.name());
        session.unsubscribe(typeUrl(), entry.name());
    }
}
