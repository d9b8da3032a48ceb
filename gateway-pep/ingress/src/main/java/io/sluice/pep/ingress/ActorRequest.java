package io.sluice.pep.ingress;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorName;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.proxy.http.HeldBody;
import io.sluice.pep.proxy.http.Loss;
import io.sluice.pep.proxy.http.OriginStream;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http.Reuse;
import io.sluice.pep.proxy.http.Route;
import io.sluice.pep.proxy.tunnel.Steps;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Takes one request to whichever worker hosts its Actor now. Confined to the caller's event loop.
 *
 * <p>A cached binding is only a guess. When it proves wrong it is evicted and the request tries again, so a stale entry
 * costs time but never an error.
 */
final class ActorRequest implements Route {
    private static final int MAX_RESOLVES = 3;

    /** The second look finds an entry that the edge, or another request's resume, has corrected meanwhile. */
    private static final int MAX_CACHE_LOOKS = 2;

    private final EventLoop loop;
    private final Routes routes;
    private final ActorName actor;
    private final int port;
    private final HttpRequest head;
    private final Passage passage;
    private int cacheLooksLeft;
    private int resolvesLeft = MAX_RESOLVES;
    private @Nullable Binding binding;

    ActorRequest(EventLoop loop, Routes routes, ActorName actor, int port, HttpRequest head, boolean http2) {
        this.loop = loop;
        this.routes = routes;
        this.actor = actor;
        this.port = port;
        this.head = head;
        this.passage = Passage.of(head, http2);
        boolean viaProxy = routes.workers().areProxies();
        // A proxy says that it is the wrong worker only after the body has started, when a large one is gone for good.
        this.cacheLooksLeft = viaProxy && !HeldBody.fits(head) ? 0 : MAX_CACHE_LOOKS;
        RoutingHeaders.removeFrom(head.headers());
        if (viaProxy) {
            head.headers().set(RoutingHeaders.ACTOR, actor.toString()).setInt(RoutingHeaders.PORT, port);
        }
    }

    @Override
    public Future<OriginStream> open(Reuse reuse) {
        boolean mayGuess = cacheLooksLeft-- > 0;
        Binding cached = mayGuess ? routes.bindings().cached(actor) : null;
        Future<OriginStream> attempt = cached != null
                ? reach(cached, reuse)
                : Steps.then(loop, resolve(mayGuess), fresh -> reach(fresh, reuse), OriginStream::abandon);
        return attempt.isSuccess()
                ? attempt
                : Steps.recover(
                        loop, attempt, cause -> lookElsewhere(cause, cached != null, reuse), OriginStream::abandon);
    }

    @Override
    public boolean retriesAfter(Loss loss) {
        if (loss == Loss.MALFORMED) {
            return false;
        }
        evict(loss == Loss.TURNED_AWAY ? Eviction.STALE : Eviction.RESET);
        return true;
    }

    /** Inside a tunnel the Actor writes the response, so there the stale header is only a claim. A proxy removes that. */
    @Override
    public boolean passes(HttpObject part) {
        if (part instanceof HttpResponse response) {
            if (routes.workers().areProxies() && RoutingHeaders.saysStale(response.status(), response.headers())) {
                return false;
            }
            response.headers().remove(RoutingHeaders.STALE);
        }
        if (part instanceof LastHttpContent last && !last.trailingHeaders().isEmpty()) {
            last.trailingHeaders().remove(RoutingHeaders.STALE);
        }
        return true;
    }

    @Override
    public Duration responseLimit() {
        return routes.timeouts().response();
    }

    private Future<Binding> resolve(boolean missed) {
        if (resolvesLeft-- <= 0) {
            return loop.newFailedFuture(new RefusedException(
                    HttpResponseStatus.SERVICE_UNAVAILABLE, "no worker that was named for the Actor would serve it"));
        }
        return Steps.await(
                loop,
                missed
                        ? routes.bindings().resolveMiss(actor)
                        : routes.bindings().resolve(actor),
                Unroutable::afterResume);
    }

    private Future<OriginStream> reach(Binding guess, Reuse reuse) {
        binding = guess;
        Worker worker = new Worker(guess.worker(), guess.workerSpiffeId());
        return routes.workers()
                .open(loop, new ActorPort(worker, guess.actor(), guess.uid(), port, passage), head, reuse);
    }

    private Future<OriginStream> lookElsewhere(Throwable cause, boolean guessed, Reuse reuse) {
        if (cause instanceof WrongWorkerException wrong) {
            evict(wrong.eviction());
            return open(reuse);
        }
        // An Actor that is being suspended closes its port before its worker disowns it.
        if (guessed && cause instanceof RefusedException) {
            evict(Eviction.UNREACHABLE);
            cacheLooksLeft = 0;
            return open(reuse);
        }
        return loop.newFailedFuture(cause);
    }

    private void evict(Eviction cause) {
        if (binding != null) {
            routes.bindings().evict(binding, cause);
        }
    }
}
