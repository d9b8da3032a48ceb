package io.sluice.pep.egress;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.Host;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Limits the names for which one Actor has slow, shared work under way, such as lookups. Safe for any thread.
 *
 * <p>Such work outlasts the request that asked for it, so the limits on requests do not bound it, and a wildcard rule
 * lets an Actor invent names without end.
 */
final class PendingNames {
    private final int perActor;
    private final String work;
    private final Map<ActorIdentity, Multiset<Host>> pending = new HashMap<>();

    PendingNames(int perActor, String work) {
        this.perActor = perActor;
        this.work = work;
    }

    /** Starts the work, or fails with a {@link DeniedException}. */
    <T> Future<T> start(ActorIdentity actor, Host host, EventLoop loop, Supplier<Future<T>> starter) {
        if (!add(actor, host)) {
            return loop.newFailedFuture(new DeniedException(
                    Denial.ACTOR_LIMIT, "the Actor has " + perActor + " names waiting for " + work));
        }
        return starter.get().addListener(ended -> remove(actor, host));
    }

    private synchronized boolean add(ActorIdentity actor, Host host) {
        Multiset<Host> names = pending.computeIfAbsent(actor, first -> HashMultiset.create());
        return (names.elementSet().size() < perActor || names.contains(host)) && names.add(host);
    }

    private synchronized void remove(ActorIdentity actor, Host host) {
        Multiset<Host> names = Objects.requireNonNull(pending.get(actor));
        names.remove(host);
        if (names.isEmpty()) {
            pending.remove(actor);
        }
    }
}
