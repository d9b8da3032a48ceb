package io.sluice.pep.client;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.pep.client.cache.Entry;
import io.sluice.pep.client.cache.Pin;
import io.sluice.pep.client.cache.ResourceCache;
import io.sluice.pep.client.cache.View;
import io.sluice.pep.client.cache.View.Versioned;
import io.sluice.pep.client.loop.Moment;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Grants leases on cached policies. Each lease watches its own entry, and revokes itself. Safe for any thread. */
final class Leases {
    private static final Logger log = LoggerFactory.getLogger(Leases.class);

    private final ResourceCache<ActorIdentity, CompiledPolicy> cache;
    private final Map<Revocation, Counter> revocations = new EnumMap<>(Revocation.class);

    Leases(ResourceCache<ActorIdentity, CompiledPolicy> cache, MeterRegistry meters) {
        this.cache = cache;
        for (Revocation cause : Revocation.values()) {
            revocations.put(
                    cause,
                    Counter.builder("sluice.client.revocations")
                            .description("Leases revoked")
                            .tag("cause", Ascii.toLowerCase(cause.name()))
                            .register(meters));
        }
    }

    /** A lease on what {@code entry} holds, or null unless that is a policy which is proved current. */
    @Nullable
    Lease tryGrant(Entry<ActorIdentity, CompiledPolicy> entry, Consumer<Revocation> onRevoked) {
        View<CompiledPolicy> view = entry.view();
        Versioned<CompiledPolicy> granted = view.resource();
        if (granted == null) {
            return null;
        }
        PinnedLease lease = new PinnedLease(entry, granted, onRevoked);
        return entry.pinIfCurrent(lease, view) ? lease : null;
    }

    private final class PinnedLease implements Lease, Pin {
        private final Entry<ActorIdentity, CompiledPolicy> entry;
        private final Versioned<CompiledPolicy> granted;
        private final Consumer<Revocation> onRevoked;
        private final AtomicBoolean ended = new AtomicBoolean();

        PinnedLease(
                Entry<ActorIdentity, CompiledPolicy> entry,
                Versioned<CompiledPolicy> granted,
                Consumer<Revocation> onRevoked) {
            this.entry = entry;
            this.granted = granted;
            this.onRevoked = onRevoked;
        }

        @Override
        public ActorIdentity actor() {
            return entry.key();
        }

        @Override
        public Generation generation() {
            return new Generation(granted.version());
        }

        @Override
        public CompiledPolicy policy() {
            return granted.value();
        }

        /** Looks for itself, because the loop may be about to revoke this lease, or may have been paused. */
        @Override
        public boolean isValid() {
            recheck(cache.now());
            return !ended.get();
        }

        @Override
        public void recheck(Moment now) {
            View<CompiledPolicy> view = entry.view();
            Revocation cause = switch (entry.standing(view, now)) {
                case PRESENT -> view.holds(granted.version()) ? null : Revocation.REPLACED;
                case NO_ROOM -> Revocation.REPLACED;
                case ABSENT -> Revocation.REMOVED;
                case UNREADABLE -> Revocation.UNREADABLE;
                case STALE, UNKNOWN -> Revocation.STALE;
                case RETIRED -> Revocation.SHUTDOWN;
            };
            if (cause != null && end()) {
                requireNonNull(revocations.get(cause)).increment();
                try {
                    onRevoked.accept(cause);
                } catch (RuntimeException | Error e) {
                    // The other leases on this entry must still be revoked.
                    log.error("A revocation callback for {} failed", actor(), e);
                }
            }
        }

        @Override
        public void close() {
            end();
        }

        private boolean end() {
            if (!ended.compareAndSet(false, true)) {
                return false;
            }
            entry.unpin(this);
            return true;
        }
    }
}
