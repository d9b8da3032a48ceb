package io.sluice.pep.client;

import static java.util.Objects.requireNonNull;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.pep.client.cache.Entry;
import io.sluice.pep.client.cache.Pin;
import io.sluice.pep.client.cache.ResourceCache;
import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the requests that the cache cannot answer at once. Any thread may bring one; from then on it is confined to
 * the loop.
 *
 * <pre>
 * looking up           → answered             the entry is present, unreadable, stale or retired; or the deadline
 * looking up           → waiting for a grant  the entry is absent
 * waiting for a grant  → answered             the entry is anything but absent; or the grant wait ends
 * </pre>
 *
 * <p>Each stage has its own lot, so Actors that have no policy cannot crowd out the first lookup of one that has.
 */
final class WaitingRoom {
    private static final Duration LOOKUP_DEADLINE = Duration.ofSeconds(3);

    private final Lot lookingUp = new Lot(32_768, 1_024);
    private final Lot waitingForGrant = new Lot(8_192, 512);
    private final Loop loop;
    private final ResourceCache<ActorIdentity, CompiledPolicy> cache;
    private final Leases leases;
    private final Duration grantWait;

    WaitingRoom(Loop loop, ResourceCache<ActorIdentity, CompiledPolicy> cache, Leases leases, Duration grantWait) {
        this.loop = loop;
        this.cache = cache;
        this.leases = leases;
        this.grantWait = grantWait;
    }

    CompletableFuture<Admission> enter(ActorIdentity actor, Consumer<Revocation> onRevoked) {
        // Counted before it is queued, which also bounds the loop's queue.
        if (lookingUp.tryEnter(actor) != Lot.Outcome.ENTERED) {
            return CompletableFuture.completedFuture(Refusal.TOO_MANY_WAITING);
        }
        Waiter waiter = new Waiter(actor, onRevoked);
        loop.execute(waiter::start);
        return waiter.admission;
    }

    int size() {
        return lookingUp.size() + waitingForGrant.size();
    }

    private final class Waiter implements Pin {
        private final CompletableFuture<Admission> admission = new CompletableFuture<>();
        private final ActorIdentity actor;
        private final Consumer<Revocation> onRevoked;
        private @Nullable Entry<ActorIdentity, CompiledPolicy> entry;
        private Loop.@Nullable Timer deadline;
        private boolean foundAbsent;

        Waiter(ActorIdentity actor, Consumer<Revocation> onRevoked) {
            this.actor = actor;
            this.onRevoked = onRevoked;
        }

        void start() {
            entry = cache.pin(actor, this);
            if (entry == null) {
                answer(cache.isClosed() ? Refusal.SHUTDOWN : Refusal.CACHE_FULL);
                return;
            }
            // The subscription outlives the deadline, so a late answer serves the next request.
            deadline = loop.schedule(LOOKUP_DEADLINE, () -> answer(Refusal.UNREACHABLE));
            recheck(loop.now());
        }

        @Override
        public void recheck(Moment now) {
            Entry<ActorIdentity, CompiledPolicy> pinned = requireNonNull(entry);
            switch (pinned.standing(pinned.view(), now)) {
                case UNKNOWN -> {}
                case PRESENT -> {
                    Lease lease = leases.tryGrant(pinned, onRevoked);
                    answer(lease == null ? Refusal.STALE : lease);
                }
                case ABSENT -> awaitGrant();
                case UNREADABLE -> answer(Refusal.UNREADABLE);
                case STALE -> answer(Refusal.STALE);
                case NO_ROOM -> answer(Refusal.CACHE_FULL);
                case RETIRED -> answer(Refusal.SHUTDOWN);
            }
        }

        /** A grant may be a few milliseconds behind its Actor's first packet. */
        private void awaitGrant() {
            if (foundAbsent) {
                return;
            }
            if (grantWait.isZero()) {
                refuseAbsent();
            } else if (waitingForGrant.tryEnter(actor) == Lot.Outcome.ENTERED) {
                foundAbsent = true;
                lookingUp.leave(actor);
                requireNonNull(deadline).cancel();
                deadline = loop.schedule(grantWait, this::refuseAbsent);
            } else {
                answer(Refusal.TOO_MANY_WAITING);
            }
        }

        private void refuseAbsent() {
            Moment now = loop.now();
            long ageMillis = now.millisSince(requireNonNull(entry).view().completeUntil(now));
            answer(ageMillis > ClientLimits.HEALTHY_AGE.toMillis() ? Refusal.LAGGING : Refusal.NO_POLICY);
        }

        private void answer(Admission answer) {
            if (deadline != null) {
                deadline.cancel();
            }
            if (entry != null) {
                entry.unpin(this);
            }
            (foundAbsent ? waitingForGrant : lookingUp).leave(actor);
            // A caller that has cancelled will never close the lease.
            if (!admission.complete(answer) && answer instanceof Lease lease) {
                lease.close();
            }
        }
    }
}
