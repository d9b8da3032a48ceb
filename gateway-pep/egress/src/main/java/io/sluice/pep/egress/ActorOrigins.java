package io.sluice.pep.egress;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.http.OriginPool;
import io.sluice.pep.proxy.http.OriginStream;
import io.sluice.pep.proxy.http.Reuse;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP origin connections that one Actor's tunnels share, on one event loop and under one generation. Confined to
 * that loop.
 *
 * <p>A live lease covers them for as long as any is open: that of a tunnel, or the one that the last tunnel left behind.
 * So a revocation reaches them whether they are in use or not.
 */
final class ActorOrigins {
    record Key(ActorOrigins owner, Destination destination) {}

    /** Beyond this many, connections that are idle or closing make way for new ones. Busy ones have their own limits. */
    private static final int MAX_KEPT = 128;

    private final ActorIdentity actor;
    private final EventLoop loop;
    private final OriginPool<Key> pool;
    private final Duration afterLastTunnel;
    private final Runnable onRetired;
    private final Set<ActorTunnel> tunnels = new HashSet<>();
    private final Set<OriginConnection> connections = new LinkedHashSet<>();
    private final Set<Future<?>> dials = new HashSet<>();
    private @Nullable Lease leftBehind;
    private @Nullable Future<?> expiry;
    private boolean retired;

    ActorOrigins(
            ActorIdentity actor, EventLoop loop, OriginPool<Key> pool, Duration afterLastTunnel, Runnable onRetired) {
        this.actor = actor;
        this.loop = loop;
        this.pool = pool;
        this.afterLastTunnel = afterLastTunnel;
        this.onRetired = onRetired;
    }

    void join(ActorTunnel tunnel) {
        tunnels.add(tunnel);
        releaseLeftBehind();
    }

    /** Takes over the tunnel's lease, and closes it when it is no longer needed. */
    void leave(ActorTunnel tunnel, Lease lease) {
        tunnels.remove(tunnel);
        if (retired || !tunnels.isEmpty()) {
            lease.close();
            return;
        }
        leftBehind = lease;
        if (connections.isEmpty() || !lease.isValid() || loop.isShuttingDown()) {
            retire();
        } else {
            expiry = loop.schedule(
                    () -> List.copyOf(connections).forEach(OriginConnection::close),
                    afterLastTunnel.toNanos(),
                    NANOSECONDS);
        }
    }

    Future<OriginStream> open(Destination destination, Reuse reuse, Facilities gateway) {
        return pool.acquire(new Key(this, destination), reuse, destination.http2(), () -> dial(destination, gateway));
    }

    /** The tunnels go first, so that none is told of its origin's end, or tries again, before its own cut comes. */
    void cut(Revocation cause) {
        if (!retired) {
            List<ActorTunnel> members = List.copyOf(tunnels);
            withdraw();
            members.forEach(tunnel -> tunnel.cut(cause));
            retire();
        }
    }

    private Future<OriginConnection> dial(Destination destination, Facilities gateway) {
        if (retired) {
            return loop.newFailedFuture(new ClosedChannelException());
        }
        Future<Tunnel> reached = gateway.origins().connect(loop, actor, destination.host(), destination.port());
        dials.add(reached);
        reached.addListener(dials::remove);
        Interception interception = gateway.interception();
        if (destination.scheme().equals(HttpScheme.HTTPS)) {
            reached = Steps.then(
                    loop,
                    reached,
                    tcp -> Objects.requireNonNull(interception)
                            .secure(tcp, destination, gateway.timeouts().handshake()),
                    Tunnel::reset);
        }
        return Steps.then(loop, reached, tunnel -> adopt(tunnel, destination), OriginConnection::reset);
    }

    private Future<OriginConnection> adopt(Tunnel tunnel, Destination destination) {
        if (retired) {
            tunnel.reset();
            return loop.newFailedFuture(new ClosedChannelException());
        }
        if (connections.size() >= MAX_KEPT) {
            connections.stream().filter(kept -> !kept.isBusy()).findFirst().ifPresent(OriginConnection::reset);
        }
        boolean http2 = destination.scheme().equals(HttpScheme.HTTPS) ? tunnel.agreedOnHttp2() : destination.http2();
        OriginConnection connection = OriginConnection.on(tunnel, http2, destination.scheme());
        connections.add(connection);
        connection.onClosed(() -> {
            connections.remove(connection);
            if (connections.isEmpty() && tunnels.isEmpty()) {
                retire();
            }
        });
        return loop.newSucceededFuture(connection);
    }

    /** From here on no tunnel joins, and nothing is dialled. */
    private void withdraw() {
        if (!retired) {
            retired = true;
            onRetired.run();
        }
    }

    private void retire() {
        withdraw();
        // Their requests would cancel them too, but only in a later task, and a lookup may end before that.
        List.copyOf(dials).forEach(dial -> dial.cancel(false));
        List.copyOf(connections).forEach(OriginConnection::reset);
        releaseLeftBehind();
    }

    private void releaseLeftBehind() {
        if (expiry != null) {
            expiry.cancel(false);
            expiry = null;
        }
        if (leftBehind != null) {
            leftBehind.close();
            leftBehind = null;
        }
    }
}
