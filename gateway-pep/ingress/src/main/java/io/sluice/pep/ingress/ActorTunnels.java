package io.sluice.pep.ingress;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.dial.ConnectClient;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;

/**
 * Opens tunnels to Actors through their workers' CONNECT ports. A shared one is a stream on a {@link Carrier}, so that
 * handshakes are paid by the worker rather than by the Actor. Confined to one event loop.
 */
final class ActorTunnels {
    private static final int MAX_UNUSED_CARRIERS = 4096;

    private final EventLoop loop;
    private final WorkerDialer dialer;
    private final IngressTimeouts timeouts;
    /** Oldest first, so that those which a burst has added fall out of use. */
    private final ListMultimap<Worker, Carrier> carriers = ArrayListMultimap.create();
    /** Those with no tunnel, longest unused first. */
    private final SequencedSet<Carrier> unused = new LinkedHashSet<>();
    /** The dials that may yield a carrier, which a burst of requests had better wait for. */
    private final Map<Worker, Future<Tunnel>> dials = new HashMap<>();

    ActorTunnels(EventLoop loop, WorkerDialer dialer, IngressTimeouts timeouts) {
        this.loop = loop;
        this.dialer = dialer;
        this.timeouts = timeouts;
    }

    Future<OriginConnection> open(ActorPort target) {
        if (target.passage() != Passage.SHARED) {
            return openAlone(target);
        }
        for (Carrier carrier : carriers.get(target.worker())) {
            if (carrier.hasRoom()) {
                return openOn(carrier, target);
            }
        }
        Future<Tunnel> pending = dials.get(target.worker());
        if (pending == null) {
            return dialCarrier(target);
        }
        return Steps.after(
                loop,
                pending,
                () -> pending.isSuccess() && !pending.getNow().agreedOnHttp2() ? openAlone(target) : open(target),
                OriginConnection::reset);
    }

    private Future<OriginConnection> dialCarrier(ActorPort target) {
        Worker worker = target.worker();
        Future<Tunnel> dial = dialer.dial(loop, worker, true);
        dials.put(worker, dial);
        dial.addListener(ended -> dials.remove(worker));
        return Steps.then(
                loop,
                dial,
                connection -> connection.agreedOnHttp2()
                        ? openOn(adopt(connection, worker), target)
                        : takeOver(connection, target),
                OriginConnection::reset);
    }

    private Carrier adopt(Tunnel connection, Worker worker) {
        Carrier carrier = new Carrier(connection, timeouts, this::keep);
        carriers.put(worker, carrier);
        connection.onClosed(ending -> {
            carriers.remove(worker, carrier);
            unused.remove(carrier);
        });
        return carrier;
    }

    private void keep(Carrier carrier) {
        unused.add(carrier);
        if (unused.size() > MAX_UNUSED_CARRIERS) {
            unused.getFirst().reset();
        }
    }

    /** A carrier that breaks or stays silent proves nothing about its worker, as a new connection does. */
    private Future<OriginConnection> openOn(Carrier carrier, ActorPort target) {
        unused.remove(carrier);
        return Steps.recover(
                loop,
                carrier.open(target),
                cause -> ActorPort.isRefusal(cause) ? loop.newFailedFuture(cause) : openAlone(target),
                OriginConnection::reset);
    }

    private Future<OriginConnection> openAlone(ActorPort target) {
        return Steps.then(
                loop,
                dialer.dial(loop, target.worker(), false),
                connection -> takeOver(connection, target),
                OriginConnection::reset);
    }

    /** Makes a tunnel of the whole connection. */
    private Future<OriginConnection> takeOver(Tunnel connection, ActorPort target) {
        HttpHeaders naming = new DefaultHttpHeaders()
                .set(RoutingHeaders.ACTOR, target.actor().toString());
        return Steps.then(
                loop,
                ConnectClient.send(connection, target.authority(), naming, timeouts.handshake()),
                reply -> reply.isAccepted()
                        ? loop.newSucceededFuture(
                                OriginConnection.on(connection, target.passage() == Passage.GRPC, HttpScheme.HTTP))
                        : loop.newFailedFuture(target.refusalFor(reply.status(), reply.headers())),
                OriginConnection::reset);
    }
}
