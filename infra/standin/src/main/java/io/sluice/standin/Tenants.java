package io.sluice.standin;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The Actors that a worker hosts, with the requests and tunnels that each has open. Safe for any thread. */
final class Tenants {
    private static final int CUT_LIMIT_SECONDS = 5;

    /** Who plays an Actor, and who is talking to it. With null ports the worker plays it. */
    private record Tenant(@Nullable IntFunction<@Nullable InetSocketAddress> ports, Set<Visit> visits) {}

    // Guarded by this, as are the sets of visits: a visit is either refused, or seen by the eviction.
    private final Map<ActorName, Tenant> hosted = new HashMap<>();

    synchronized void host(ActorName actor, @Nullable IntFunction<@Nullable InetSocketAddress> ports) {
        Tenant before = hosted.get(actor);
        hosted.put(actor, new Tenant(ports, before == null ? new HashSet<>() : before.visits()));
    }

    void evict(ActorName actor) {
        List<Visit> visits;
        synchronized (this) {
            Tenant tenant = hosted.remove(actor);
            visits = tenant == null ? List.of() : List.copyOf(tenant.visits());
        }
        List<Future<?>> cuts = new ArrayList<>();
        for (Visit visit : visits) {
            if (visit.front.eventLoop().inEventLoop()) {
                visit.cut();
            } else {
                cuts.add(visit.cutFromOutside());
            }
        }
        cuts.forEach(cut -> cut.awaitUninterruptibly(CUT_LIMIT_SECONDS, TimeUnit.SECONDS));
    }

    /** Lets a request or tunnel in on {@code front}, until {@link Visit#end} or the Actor's eviction. */
    Visit admit(Channel front, HttpRequest request) throws Refusal {
        ActorName actor = actorOf(request);
        synchronized (this) {
            Tenant tenant = hosted.get(actor);
            if (tenant == null) {
                throw new Refusal(HttpResponseStatus.MISDIRECTED_REQUEST, actor + " is not hosted here");
            }
            Visit visit = new Visit(actor, tenant, front);
            tenant.visits().add(visit);
            return visit;
        }
    }

    private static ActorName actorOf(HttpRequest request) throws Refusal {
        List<String> names = request.headers().getAll(Messages.TARGET_ACTOR);
        if (names.size() != 1) {
            throw new Refusal(HttpResponseStatus.BAD_REQUEST, "exactly one ate-target-actor header is required");
        }
        try {
            return ActorName.parse(names.getFirst());
        } catch (InvalidInputException e) {
            throw new Refusal(HttpResponseStatus.BAD_REQUEST, "ate-target-actor must be <atespace>/<name>");
        }
    }

    /** One request or tunnel to an Actor. Confined to the event loop of its channel. */
    final class Visit {
        private final ActorName actor;
        private final Tenant tenant;
        private final Channel front;
        private boolean over;

        private Visit(ActorName actor, Tenant tenant, Channel front) {
            this.actor = actor;
            this.tenant = tenant;
            this.front = front;
        }

        ActorName actor() {
            return actor;
        }

        /** The server behind the Actor's port, or null if the worker plays the Actor. A refusal ends the visit. */
        @Nullable
        InetSocketAddress server(int port) throws Refusal {
            IntFunction<@Nullable InetSocketAddress> ports = tenant.ports();
            if (ports == null) {
                return null;
            }
            InetSocketAddress server = ports.apply(port);
            if (server == null) {
                end();
                throw Refusal.unreachable();
            }
            return server;
        }

        void end() {
            over = true;
            synchronized (Tenants.this) {
                tenant.visits().remove(this);
            }
        }

        /** NIO closes a socket only at its selector's next pass, which a scheduled task waits for. */
        private Future<?> cutFromOutside() {
            EventLoop loop = front.eventLoop();
            Promise<Boolean> sent = loop.newPromise();
            loop.execute(() -> {
                cut();
                var _ = loop.schedule(() -> sent.trySuccess(true), 0, TimeUnit.SECONDS);
            });
            return sent;
        }

        private void cut() {
            // The connection may have gone on to another Actor's request while this waited its turn.
            if (!over) {
                Channels.reset(front);
            }
        }
    }
}
