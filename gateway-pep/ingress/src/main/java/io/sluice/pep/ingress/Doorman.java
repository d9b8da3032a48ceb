package io.sluice.pep.ingress;

import io.sluice.pep.ingress.CallerRouter.Standing;
import io.sluice.pep.ingress.IngressMetrics.Refusal;
import io.sluice.pep.proxy.http.HttpForwarder;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.listener.ConnectRequest;
import io.sluice.pep.proxy.listener.Expiry;
import io.sluice.pep.proxy.listener.Http1Connect;
import io.sluice.pep.proxy.listener.Http2Connect;
import io.sluice.pep.proxy.listener.TlsListener;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.tls.Peer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Lets listed callers in at one of the gateway's two ports, and tells the others why not. Safe for any event loop. */
final class Doorman implements TlsListener.Acceptor {
    enum Door {
        REQUESTS,
        CONNECTS
    }

    private final Door door;
    private final IngressConfig config;
    private final Routes routes;
    private final Semaphore connections;

    Doorman(Door door, IngressConfig config, Routes routes, Semaphore connections) {
        this.door = door;
        this.config = config;
        this.routes = routes;
        this.connections = connections;
    }

    @Override
    public boolean onConnection(Tunnel connection, List<X509Certificate> peerChain) {
        Peer peer = Peer.of(peerChain.getFirst());
        if (!config.callers().allows(peer)) {
            turnAway(connection, Refusal.CERTIFICATE, peer + " may not use this gateway");
            return false;
        }
        if (!connections.tryAcquire()) {
            turnAway(connection, Refusal.LIMIT, "the gateway is at its limit of connections");
            return false;
        }
        connection.onClosed(ending -> connections.release());
        Expiry expiry = Expiry.of(peerChain, config.clock());
        expiry.giveNotice(connection, connection::drain);
        serve(connection, () -> {
            if (expiry.hasPassed()) {
                connection.drain();
                throw routes.refuse(Refusal.CERTIFICATE, "the certificate has expired");
            }
        });
        return true;
    }

    @Override
    public void onHandshakeFailure(Throwable cause) {
        routes.metrics().refused(Refusal.CERTIFICATE);
    }

    @Override
    public void onCrowdedOut() {
        routes.metrics().refused(Refusal.LIMIT);
    }

    /** A request ends with its caller's connection. */
    @Override
    public boolean hasWorkLeft() {
        return false;
    }

    /** What stands against this connection may not stand against the caller's next, so it gets one answer. */
    private void turnAway(Tunnel connection, Refusal cause, String reason) {
        serve(connection, () -> {
            connection.drain();
            throw routes.refuse(cause, reason);
        });
    }

    private void serve(Tunnel connection, Standing standing) {
        IngressTimeouts timeouts = config.timeouts();
        CallerRouter router = new CallerRouter(connection.eventLoop(), routes, standing, null);
        if (door == Door.REQUESTS) {
            HttpForwarder.serveAgreed(connection, router, timeouts.nextRequest());
        } else if (connection.agreedOnHttp2()) {
            Http2Connect.serve(
                    connection,
                    timeouts.nextRequest(),
                    timeouts.idle(),
                    request -> onConnect(request, standing, true),
                    router::onMalformed);
        } else {
            Http1Connect.read(
                    connection,
                    timeouts.handshake(),
                    request -> onConnect(request, standing, false),
                    router::onMalformed);
        }
    }

    /** Nothing is resumed yet: each request inside finds the Actor for itself, wherever it is by then. */
    private void onConnect(ConnectRequest request, Standing standing, boolean isStream) {
        Tunnel tunnel = request.tunnel();
        try {
            standing.check();
            CallerRouter.Fixed target = new CallerRouter.Fixed(routes.actorIn(request.headers()), request.port());
            if (isStream) {
                routes.takeStream();
                tunnel.onClosed(ending -> routes.streams().release());
            }
            request.accept();
            HttpForwarder.serveCleartext(
                    tunnel,
                    new CallerRouter(tunnel.eventLoop(), routes, standing, target),
                    config.timeouts().nextRequest());
        } catch (RefusedException refusal) {
            request.refuse(refusal);
        }
    }
}
