package io.sluice.edge.stream;

import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * From the subscribed names of one type to their streams. Confined to the hub's thread.
 *
 * <p>A watch remembers a version and no content, so memory follows the number of names and not the size of policies.
 */
final class WatchIndex {
    private final ResourceType type;
    private final RecentResources recent = new RecentResources();
    private final Map<String, Watch> byName = new HashMap<>();
    // The first of each Actor's watches. At most one of them has a resource, and that one is kept first, because a
    // change does not say which name it replaces: a namesake's policy has another UID, and a tombstone has none.
    private final Map<ActorName, Watch> byOwner = new HashMap<>();

    WatchIndex(ResourceType type) {
        this.type = type;
    }

    String typeUrl() {
        return type.url();
    }

    Subscription subscribe(DeltaStream stream, String name, int partitionCount) {
        Watch watch = byName.get(name);
        if (watch == null) {
            watch = new Watch(name, type.owner(name), partitionCount);
            byName.put(name, watch);
            link(watch);
        }
        Subscription subscription = new Subscription(stream, this, watch);
        watch.add(subscription);
        return subscription;
    }

    void unsubscribe(Subscription subscription) {
        Watch watch = subscription.watch;
        watch.remove(subscription);
        if (watch.isUnused()) {
            byName.remove(watch.name);
            unlink(watch);
            forget(watch);
        }
    }

    /** Adds the subscriptions to an Actor's names to {@code found}, until that has {@code limit}. */
    void collect(ActorName actor, List<Subscription> found, int limit) {
        for (Watch each = byOwner.get(actor); each != null && found.size() < limit; each = each.nextOfOwner) {
            each.collect(found, limit);
        }
    }

    /** Tells the subscribers of the resource that a change ends, and of the one that it creates or alters. */
    void apply(Change change) {
        Watch first = byOwner.get(change.actor());
        if (first == null) {
            return;
        }
        EffectiveRecord record = change.record();
        String name = record == null ? null : type.name(change.actor(), record);
        Watch after = first;
        if (!first.name.equals(name)) {
            after = name == null ? null : byName.get(name);
            if (first.version != null) {
                forget(first);
                first.notifySubscribers();
            }
        }
        if (after != null && record != null) {
            String version = type.version(record);
            if (!version.equals(after.version)) {
                recent.put(after, learn(after, version, record));
                after.notifySubscribers();
            }
        }
    }

    /** The watched resource, or null if it does not exist. Every change up to the snapshot must have been applied. */
    @Nullable
    Resource resolve(Watch watch, Snapshot snapshot) {
        if (watch.owner == null || (watch.known && watch.version == null)) {
            return null;
        }
        Resource encoded = recent.get(watch);
        if (encoded != null) {
            return encoded;
        }
        EffectiveRecord record = snapshot.read(watch.owner);
        if (record == null || !watch.name.equals(type.name(watch.owner, record))) {
            watch.known = true;
            return null;
        }
        return learn(watch, type.version(record), record);
    }

    private Resource learn(Watch watch, String version, EffectiveRecord record) {
        watch.known = true;
        watch.version = version;
        if (watch.previousOfOwner != null) {
            unlink(watch);
            watch.previousOfOwner = null;
            join(watch, byOwner.put(watch.owner, watch));
        }
        return Resources.of(type.url(), watch.name, version, type.body(record));
    }

    private void link(Watch watch) {
        Watch first = watch.owner == null ? null : byOwner.putIfAbsent(watch.owner, watch);
        if (first != null) {
            join(watch, first.nextOfOwner);
            join(first, watch);
        }
    }

    private static void join(Watch watch, @Nullable Watch next) {
        watch.nextOfOwner = next;
        if (next != null) {
            next.previousOfOwner = watch;
        }
    }

    private void unlink(Watch watch) {
        Watch next = watch.nextOfOwner;
        if (next != null) {
            next.previousOfOwner = watch.previousOfOwner;
        }
        if (watch.previousOfOwner != null) {
            watch.previousOfOwner.nextOfOwner = next;
        } else if (next != null) {
            byOwner.put(watch.owner, next);
        } else {
            byOwner.remove(watch.owner);
        }
    }

    private void forget(Watch watch) {
        watch.version = null;
        recent.remove(watch);
    }
}
