package io.sluice.pep.client;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.pep.client.cache.Entry;
import io.sluice.pep.client.cache.ResourceCache;
import io.sluice.pep.client.cache.Standing;
import io.sluice.pep.client.stream.EdgeSession;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Leases policies from an {@link EdgeSession}. It has no thread, clock or socket of its own, so a simulation can run
 * it; {@link PolicyClient} gives it real ones. Closing the session revokes every lease.
 */
public final class PolicyCache implements PolicySource {
    private final ResourceCache<ActorIdentity, CompiledPolicy> cache;
    private final Leases leases;
    private final WaitingRoom waitingRoom;
    private final Counter hits;

    /** Joins a session that has yet to start. */
    public PolicyCache(EdgeSession session, ClientLimits limits, MeterRegistry meters) {
        cache = ResourceCache.on(
                session, new PolicyType(), limits.maxEntries(), limits.maxBytes(), limits.maxStaleness());
        leases = new Leases(cache, meters);
        waitingRoom = new WaitingRoom(session.loop(), cache, leases, limits.grantWait());
        hits = Counter.builder("sluice.client.hits")
                .description("Leases granted from the cache without waiting")
                .register(meters);
        Gauge.builder("sluice.client.entries", cache, ResourceCache::size)
                .description("Actors whose policy, or lack of one, is cached")
                .register(meters);
        Gauge.builder("sluice.client.policies", cache, ResourceCache::bytes)
                .description("Encoded size of the cached policies")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder("sluice.client.waiting", waitingRoom, WaitingRoom::size)
                .description("Requests waiting for a lookup or a grant")
                .register(meters);
        Gauge.builder("sluice.client.hold.remaining", () -> session.holdRemainingMillis() / 1000.0)
                .description("How much longer an operator's hold suspends the staleness bound; zero without one")
                .baseUnit("seconds")
                .register(meters);
    }

    @Override
    public CompletableFuture<Admission> acquire(ActorIdentity actor, Consumer<Revocation> onRevoked) {
        Entry<ActorIdentity, CompiledPolicy> entry = cache.find(actor);
        if (entry != null) {
            Lease lease = leases.tryGrant(entry, onRevoked);
            if (lease != null) {
                hits.increment();
                return CompletableFuture.completedFuture(lease);
            }
            if (entry.standing(entry.view(), cache.now()) == Standing.STALE) {
                return CompletableFuture.completedFuture(Refusal.STALE);
            }
        }
        return cache.isClosed()
                ? CompletableFuture.completedFuture(Refusal.SHUTDOWN)
                : waitingRoom.enter(actor, onRevoked);
    }
}
