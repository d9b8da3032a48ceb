package io.sluice.pep.proxy.http;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.pep.proxy.tunnel.Steps;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Connections to origins, for the requests of one event loop, to which it is confined.
 *
 * @param <K> everything that two requests must have in common to share a connection
 */
public final class OriginPool<K> {
    /**
     * What idle connections may cost.
     *
     * @param idle how long one is kept
     * @param recent how long one counts as {@linkplain Reuse#RECENT recent}
     * @param maxIdle how many are kept in all; beyond that the oldest is dropped
     */
    public record Limits(Duration idle, Duration recent, int maxIdle) {}

    private final EventLoop loop;
    private final Limits limits;
    private final Map<K, Destination> destinations = new HashMap<>();

    /** When each became idle, oldest first. */
    private final LinkedHashMap<OriginConnection, Long> idleSinceNanos = new LinkedHashMap<>();

    public OriginPool(EventLoop loop, Limits limits) {
        this.loop = loop;
        this.limits = limits;
    }

    /**
     * Finds room for a request, or makes it with {@code dial}. Cancelling the future cancels the dial.
     *
     * @param mayMultiplex whether {@code dial} may yield HTTP/2, so that a burst of requests had better wait for one dial
     */
    public Future<OriginStream> acquire(
            K key, Reuse reuse, boolean mayMultiplex, Supplier<Future<OriginConnection>> dial) {
        Destination destination = destinations.computeIfAbsent(key, Destination::new);
        OriginConnection ready = destination.take(reuse);
        if (ready != null) {
            OriginStream stream = ready.newStream();
            return reuse == Reuse.RECENT ? afterPendingEvents(stream) : loop.newSucceededFuture(stream);
        }
        Future<OriginConnection> shared = destination.sharedDial;
        return shared == null
                ? destination.dial(dial, mayMultiplex)
                : Steps.after(loop, shared, () -> acquire(key, reuse, mayMultiplex, dial), OriginStream::abandon);
    }

    /**
     * The loop may have been told of the connection's end together with this request, and not have come to it yet. If it
     * does so first, a request that cannot be sent twice is known to be unsent, and takes another connection.
     */
    private Future<OriginStream> afterPendingEvents(OriginStream stream) {
        Promise<OriginStream> later = loop.newPromise();
        loop.execute(() -> {
            if (!later.trySuccess(stream)) {
                stream.abandon();
            }
        });
        return later;
    }

    private final class Destination {
        private final K key;

        /** Idle HTTP/1.1 connections and all HTTP/2 ones, newest first. */
        private final ArrayDeque<OriginConnection> offered = new ArrayDeque<>(2);

        private @Nullable Future<OriginConnection> sharedDial;
        private int dialsAndConnections;
        private boolean speaksHttp1;

        Destination(K key) {
            this.key = key;
        }

        @Nullable
        OriginConnection take(Reuse reuse) {
            for (Iterator<OriginConnection> all = offered.iterator(); all.hasNext(); ) {
                OriginConnection connection = all.next();
                if (!connection.hasRoom()) {
                    continue;
                }
                if (!connection.isMultiplexed()) {
                    if (!suits(connection, reuse)) {
                        return null;
                    }
                    all.remove();
                }
                idleSinceNanos.remove(connection);
                connection.tunnel.cancelDeadline();
                return connection;
            }
            return null;
        }

        Future<OriginStream> dial(Supplier<Future<OriginConnection>> dial, boolean mayMultiplex) {
            dialsAndConnections++;
            Promise<OriginStream> outcome = loop.newPromise();
            Future<OriginConnection> dialled = dial.get();
            if (mayMultiplex && !speaksHttp1) {
                sharedDial = dialled;
            }
            outcome.addListener(ended -> dialled.cancel(false));
            dialled.addListener(ended -> {
                if (dialled.equals(sharedDial)) {
                    sharedDial = null;
                }
                if (!dialled.isSuccess()) {
                    forgetOne();
                    outcome.tryFailure(dialled.cause());
                    return;
                }
                OriginStream stream = add(dialled.getNow());
                if (!outcome.trySuccess(stream)) {
                    stream.abandon();
                }
            });
            return outcome;
        }

        private boolean suits(OriginConnection connection, Reuse reuse) {
            return switch (reuse) {
                case ANY -> true;
                case RECENT ->
                    loop.ticker().nanoTime() - Objects.requireNonNull(idleSinceNanos.get(connection))
                            < limits.recent().toNanos();
                case NONE -> false;
            };
        }

        private OriginStream add(OriginConnection connection) {
            OriginStream first = connection.newStream();
            speaksHttp1 = !connection.isMultiplexed();
            if (connection.isMultiplexed()) {
                offered.addFirst(connection);
            }
            connection.onIdle(() -> keep(connection));
            connection.onClosed(() -> {
                offered.removeLastOccurrence(connection);
                idleSinceNanos.remove(connection);
                forgetOne();
            });
            return first;
        }

        private void keep(OriginConnection connection) {
            if (!connection.tunnel.isOpen()) {
                return;
            }
            if (!connection.isMultiplexed()) {
                offered.addFirst(connection);
            }
            idleSinceNanos.put(connection, loop.ticker().nanoTime());
            connection.tunnel.setDeadline(limits.idle(), connection::close);
            if (idleSinceNanos.size() > limits.maxIdle()) {
                // A clean close would hold the descriptor for as long as the origin cared to.
                idleSinceNanos.sequencedKeySet().getFirst().reset();
            }
        }

        private void forgetOne() {
            if (--dialsAndConnections == 0) {
                destinations.remove(key);
            }
        }
    }
}
