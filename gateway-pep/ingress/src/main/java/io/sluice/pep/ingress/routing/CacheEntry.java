package io.sluice.pep.ingress.routing;

import io.sluice.api.name.Uid;
import io.sluice.pep.client.BindingWatch.Proof;
import io.sluice.pep.client.loop.Moment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles what ate-api, the edge and the workers say about one name. ate-api is right as of some moment during its
 * call. The edge never goes backwards, but may lag by any amount. Safe for any thread: a hit reads one volatile field,
 * and changes are made under the entry's monitor.
 *
 * <pre>
 * any                  → unconfirmed   a resume returns a binding that the edge does not show
 * any                  → confirmed     a resume returns the binding that the edge shows, or the edge shows a later one
 * unconfirmed, dropped → confirmed     the edge shows the same binding
 * confirmed            → dropped       the edge withdraws the binding, or its proof lapses
 * unconfirmed          → dropped       its time is up
 * any                  → failed        the binding fails at its worker
 * </pre>
 */
final class CacheEntry {
    /** How long a binding is served after anything last vouched for it. */
    static final long TTL_MILLIS = 5_000;

    /** A binding in service. It has a proof if the edge has confirmed it. */
    private record Route(
            Binding binding, Moment learnt, @Nullable Proof proof) {
        boolean isLive(Moment now) {
            return now.millisSince(learnt) < TTL_MILLIS || (proof != null && proof.holds(now, TTL_MILLIS));
        }
    }

    private final Consumer<Loss> losses;
    private volatile @Nullable Route route;

    /** The latest binding known. It outlives its route, so that nothing older takes its place. */
    private Binding latest;

    private Moment learnt;
    private boolean failed;

    /** The edge's present answer. */
    private @Nullable Binding shown;

    private @Nullable Proof proof;

    /** The last UID that the edge showed, even if it has since withdrawn it, and the one before that. */
    private @Nullable Uid shownUid;

    private @Nullable Uid predecessor;

    CacheEntry(Binding resumed, Moment now, Consumer<Loss> losses) {
        this.losses = losses;
        this.latest = resumed;
        this.learnt = now;
        this.route = new Route(resumed, now, null);
    }

    @Nullable
    Binding find(Moment now) {
        Route seen = route;
        return seen != null && seen.isLive(now) ? seen.binding() : expire(now);
    }

    /** Takes ate-api's answer to a call that was made at {@code asked}. */
    synchronized void onResumed(Binding answer, Moment asked, Moment now) {
        boolean older = answer.uid().equals(latest.uid())
                ? answer.version() < latest.version()
                : answer.uid().equals(predecessor);
        boolean overtaken = learnt.monotonicMillis() >= asked.monotonicMillis();
        // An older answer to a later question means that ate-api's history was rewound, as by a restore. It is taken
        // once the newer binding is out of service, or the Actor could never be cached again.
        if (!older || (!overtaken && find(now) == null)) {
            adopt(answer, now);
        }
    }

    /** Takes the edge's answer, which is null if it has no binding that can be routed to. */
    synchronized void onShown(@Nullable Binding answer, Proof answerProof, Moment now) {
        boolean confirmed = latest.equals(shown);
        boolean later = answer != null && !answer.equals(shown) && isLater(answer, confirmed);
        shown = answer;
        proof = answerProof;
        if (answer != null && !answer.uid().equals(shownUid)) {
            predecessor = shownUid;
            shownUid = answer.uid();
        }

        if (answer == null) {
            // A removal has no version. Unless the edge had caught up, it may be about an earlier run.
            if (confirmed) {
                drop(Loss.REMOVED);
            }
        } else if (answer.equals(latest)) {
            if (!failed) {
                serve();
            }
        } else if (later) {
            if (route != null && !answer.worker().equals(latest.worker())) {
                losses.accept(Loss.MOVED);
            }
            adopt(answer, now);
        } else if (route != null) {
            // Any proof that the route had is now about another binding.
            serve();
        }
    }

    synchronized void onFailed(Binding binding, Loss cause) {
        if (binding.equals(latest)) {
            failed = true;
            drop(cause);
        }
    }

    synchronized void drop(Loss cause) {
        if (route != null) {
            route = null;
            losses.accept(cause);
        }
    }

    /**
     * Versions do not order namesakes, but the edge does: a UID that it shows after ours is a successor. If it has
     * never shown ours, the other may as well be a predecessor, and is left for the next resume to settle.
     */
    private boolean isLater(Binding answer, boolean confirmed) {
        if (!answer.uid().equals(latest.uid())) {
            return latest.uid().equals(shownUid);
        }
        // The edge may correct its own word at one version, but not ate-api's.
        return answer.version() > latest.version() || (confirmed && answer.version() == latest.version());
    }

    /** Looks again under the monitor, so that a route that has just been renewed is served rather than dropped. */
    private synchronized @Nullable Binding expire(Moment now) {
        Route seen = route;
        if (seen != null && seen.isLive(now)) {
            return seen.binding();
        }
        drop(Loss.EXPIRED);
        return null;
    }

    private void adopt(Binding binding, Moment now) {
        latest = binding;
        learnt = now;
        failed = false;
        serve();
    }

    private void serve() {
        route = new Route(latest, learnt, latest.equals(shown) ? proof : null);
    }
}
