package io.sluice.pep.egress;

import io.netty.channel.EventLoop;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.pep.client.Lease;
import io.sluice.pep.proxy.http.OriginPool;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One pool of HTTP origin connections for each event loop, divided among Actors and generations. Safe for any loop. */
final class OriginPools {
    private static final int MAX_IDLE_PER_LOOP = 1024;

    private record Holder(ActorIdentity actor, Generation generation) {}

    /** Confined to its event loop. */
    private record OnLoop(OriginPool<ActorOrigins.Key> pool, Map<Holder, ActorOrigins> shares) {}

    private final Pooling pooling;
    private final Map<EventLoop, OnLoop> loops = new ConcurrentHashMap<>();

    OriginPools(Pooling pooling) {
        this.pooling = pooling;
    }

    /** Called on {@code loop}. */
    ActorOrigins shareOf(Lease lease, EventLoop loop) {
        OnLoop local = loops.computeIfAbsent(loop, this::newOnLoop);
        return local.shares()
                .computeIfAbsent(
                        new Holder(lease.actor(), lease.generation()),
                        holder -> new ActorOrigins(
                                holder.actor(),
                                loop,
                                local.pool(),
                                pooling.afterLastTunnel(),
                                () -> local.shares().remove(holder)));
    }

    private OnLoop newOnLoop(EventLoop loop) {
        OriginPool.Limits limits = new OriginPool.Limits(pooling.idle(), pooling.recent(), MAX_IDLE_PER_LOOP);
        return new OnLoop(new OriginPool<>(loop, limits), new HashMap<>());
    }
}
