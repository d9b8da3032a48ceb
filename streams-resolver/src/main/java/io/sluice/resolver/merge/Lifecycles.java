package io.sluice.resolver.merge;

import io.sluice.events.ActorState;
import io.sluice.events.Lifecycle;
import io.sluice.events.Worker;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredLifecycle;
import io.sluice.proto.state.StoredWorker;
import org.jspecify.annotations.Nullable;

/**
 * Merges an Actor's lifecycle, and tracks its run.
 *
 * <p>A run is decided once, by the record that starts it, and a lower version that arrives later never revises it. Two
 * orders of the same records may therefore name a run differently, but no stale record can cut a tunnel.
 */
final class Lifecycles {
    private Lifecycles() {}

    /** The lifecycle that replaces the stored one, or null if the stored one stands. */
    static @Nullable StoredLifecycle merge(StoredActor actor, Lifecycle claimed, Claim claim) {
        StoredLifecycle stored = actor.getLifecycle();
        if (claimed.version() < stored.getVersion()) {
            return null;
        }
        StoredLifecycle.Builder next = StoredLifecycle.newBuilder()
                .setVersion(claimed.version())
                .setState(claimed.state().name())
                .setStatedAt(Doubts.statedAt(actor, claim));
        Worker worker = claimed.worker();
        if (worker != null) {
            next.setWorker(
                    StoredWorker.newBuilder().setAddress(worker.address()).setSpiffeId(worker.spiffeId()));
        }
        if (claimed.version() == stored.getVersion()) {
            boolean same = next.getState().equals(stored.getState())
                    && next.getWorker().equals(stored.getWorker());
            boolean rejectedAgain =
                    claim.lifecycleRejected() && stored.getState().isEmpty();
            if (!Precedence.winsAtEqualVersion(claim, same || rejectedAgain, actor, stored.getStatedAt())) {
                return null;
            }
        }
        if (claim.lifecycleRejected()) {
            return next.clearState().clearWorker().build();
        }
        if (claimed.state().isRunning()) {
            continueOrStartRun(stored, next);
        }
        return next.build();
    }

    /** The marker of a deleted Actor. */
    static StoredLifecycle deleted(StoredActor actor, Lifecycle claimed, Claim claim) {
        return StoredLifecycle.newBuilder()
                .setVersion(Math.max(claimed.version(), actor.getLifecycle().getVersion()))
                .setState(ActorState.DELETED.name())
                .setStatedAt(claim.arrival().position())
                .build();
    }

    private static void continueOrStartRun(StoredLifecycle stored, StoredLifecycle.Builder next) {
        StoredWorker from = stored.getRunWorker();
        StoredWorker to = next.getWorker();
        boolean moved = differ(from.getAddress(), to.getAddress()) || differ(from.getSpiffeId(), to.getSpiffeId());
        if (stored.getRun() == 0 || moved) {
            next.setRun(next.getVersion()).setRunWorker(to);
        } else {
            next.setRun(stored.getRun()).setRunWorker(from.toBuilder().mergeFrom(to));
        }
    }

    /** Learning which worker hosts an Actor is not a move, so an unknown value differs from nothing. */
    private static boolean differ(String known, String claimed) {
        return !known.isEmpty() && !claimed.isEmpty() && !known.equals(claimed);
    }
}
