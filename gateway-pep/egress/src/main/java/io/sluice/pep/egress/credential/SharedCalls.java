package io.sluice.pep.egress.credential;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.sluice.api.name.ActorIdentity;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The calls in flight. An Actor's requests for the same thing share one, and nothing is kept once it ends. State is
 * guarded by this object's lock, under which no call starts and no future completes.
 */
final class SharedCalls {
    /** A request that was abandoned waits on until the call ends, so the limits on streams do not bound these. */
    static final int MAX_WAITERS = 4096;

    private final int maxCalls;
    private final int maxCallsPerActor;
    private final Map<Key, Call> calls = new HashMap<>();
    private final Multiset<ActorIdentity> callers = HashMultiset.create();

    SharedCalls(int maxCalls, int maxCallsPerActor) {
        this.maxCalls = maxCalls;
        this.maxCallsPerActor = maxCallsPerActor;
    }

    /**
     * The result of the Actor's call for {@code subject}, which {@code start} makes unless one is in flight.
     *
     * @param subject a value that is equal for calls that are the same
     */
    CompletableFuture<Secret> share(ActorIdentity actor, Object subject, Supplier<CompletableFuture<Secret>> start) {
        Key key = new Key(actor, subject);
        Call call;
        synchronized (this) {
            call = calls.get(key);
            if (call != null) {
                if (call.waiters == MAX_WAITERS) {
                    return busy("too many requests are waiting for it");
                }
                call.waiters++;
                return call.result;
            }
            if (callers.count(actor) >= maxCallsPerActor) {
                return busy("this Actor is waiting for too many credentials");
            }
            if (calls.size() >= maxCalls) {
                return busy("the gateway is waiting for too many credentials");
            }
            call = new Call();
            calls.put(key, call);
            callers.add(actor);
        }
        CompletableFuture<Secret> result = call.result;
        // Composed, so that the place is given back even if start throws.
        var _ = CompletableFuture.completedFuture(start)
                .thenCompose(Supplier::get)
                .whenComplete((secret, failure) -> {
                    // First, so that a request made on seeing this result cannot be given the same one.
                    forget(key);
                    if (failure == null) {
                        result.complete(secret);
                    } else {
                        result.completeExceptionally(failure);
                    }
                });
        return result;
    }

    private synchronized void forget(Key key) {
        calls.remove(key);
        callers.remove(key.actor());
    }

    private static CompletableFuture<Secret> busy(String reason) {
        return CompletableFuture.failedFuture(CredentialException.unavailable(reason));
    }

    private record Key(ActorIdentity actor, Object subject) {}

    private static final class Call {
        final CompletableFuture<Secret> result = new CompletableFuture<>();
        int waiters = 1;
    }
}
