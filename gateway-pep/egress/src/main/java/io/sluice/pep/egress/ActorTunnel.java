package io.sluice.pep.egress;

import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Host;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One admitted CONNECT: the Actor's side, the connections opened for it, and the lease that covers them all. Confined
 * to the event loop that they share.
 *
 * <p>Every origin is reached through here, so a cut misses none. The lease is held until the last connection closes,
 * because an origin may still be receiving after the Actor has gone.
 */
final class ActorTunnel {
    private static final Logger log = LoggerFactory.getLogger(ActorTunnel.class);

    /** The Actor's, the origin's in use, and two that are closing. An Actor that keeps changing hosts gets no more. */
    private static final int MAX_CONNECTIONS = 4;

    private final Tunnel actorSide;
    private final int port;
    private final Lease lease;
    private final Origins origins;
    private final EgressMetrics metrics;
    private final Runnable onReleased;
    private final List<Tunnel> open = new ArrayList<>(2);
    private @Nullable Future<Tunnel> dial;
    private boolean cut;
    private boolean awaitingCause;
    private boolean released;

    ActorTunnel(Tunnel actorSide, int port, Lease lease, Origins origins, EgressMetrics metrics, Runnable onReleased) {
        this.actorSide = actorSide;
        this.port = port;
        this.lease = lease;
        this.origins = origins;
        this.metrics = metrics;
        this.onReleased = onReleased;
        metrics.tunnelOpened();
        track(actorSide);
    }

    Tunnel actorSide() {
        return actorSide;
    }

    /** The port of the CONNECT, which is the one that rules match and that is dialled. */
    int port() {
        return port;
    }

    /** The policy to decide by. A revocation counts from the moment it is known, before its cut reaches this loop. */
    CompiledPolicy policy() throws DeniedException {
        if (!lease.isValid()) {
            throw resetAsRevoked();
        }
        return lease.policy();
    }

    /** Reaches a host that the policy allows, and records the outcome. One call at a time. */
    Future<Tunnel> connect(Stage stage, Host host) {
        Promise<Tunnel> connected = actorSide.eventLoop().newPromise();
        Future<Tunnel> attempt = origins.connect(actorSide.eventLoop(), host, port);
        dial = attempt;
        attempt.addListener(ended -> {
            dial = null;
            if (!attempt.isSuccess()) {
                if (attempt.cause() instanceof DeniedException denial) {
                    recordDenied(stage, denial);
                }
                connected.setFailure(attempt.cause());
            } else if (lease.isValid()) {
                track(attempt.getNow());
                recordAllowed(stage, host);
                connected.setSuccess(attempt.getNow());
            } else {
                attempt.getNow().reset();
                connected.setFailure(recordDenied(stage, resetAsRevoked()));
            }
        });
        return connected;
    }

    void recordAllowed(Stage stage, Host host) {
        metrics.allowed(stage);
        log.debug("{} may reach {}", lease.actor(), host);
    }

    DeniedException recordDenied(Stage stage, DeniedException denial) {
        recordDenied(stage, denial.denial());
        log.debug("{}: {}", lease.actor(), denial.getMessage());
        return denial;
    }

    void recordDenied(Stage stage, Denial denial) {
        metrics.denied(stage, denial);
    }

    /** Resets every connection, whatever it is doing and whatever it has yet to send. */
    void cut(Revocation cause) {
        if (awaitingCause || (!cut && !open.isEmpty())) {
            cut = true;
            awaitingCause = false;
            metrics.cut(cause);
            log.debug("Cutting a tunnel of {}: {}", lease.actor(), cause);
            resetAll();
        }
    }

    /** A lease can be found invalid before its callback says why. The cut is counted when that comes. */
    private void cutAheadOfCause() {
        if (!cut && !open.isEmpty()) {
            cut = true;
            awaitingCause = true;
            resetAll();
        }
    }

    private void track(Tunnel connection) {
        open.add(connection);
        connection.onClosed(ending -> onClosed(connection, ending));
        if (open.size() > MAX_CONNECTIONS) {
            Tunnel oldestOrigin = open.get(1);
            oldestOrigin.reset();
        }
    }

    private void onClosed(Tunnel connection, Tunnel.Ending ending) {
        open.remove(connection);
        if (ending == Tunnel.Ending.IDLE && !cut) {
            cut = true;
            metrics.cutForIdling();
        }
        if (connection.equals(actorSide) && dial != null) {
            dial.cancel(false);
        }
        if (cut || (connection.equals(actorSide) && ending != Tunnel.Ending.CLEAN)) {
            resetAll();
        }
        if (open.isEmpty() && !released) {
            released = true;
            onReleased.run();
            lease.close();
            metrics.tunnelClosed();
        }
    }

    /** The Actor's side goes first, so that it is told nothing about the origin's end. */
    private void resetAll() {
        List.copyOf(open).forEach(Tunnel::reset);
    }

    /** Resets ahead of the cut that is on its way, because a denial could end the tunnel cleanly before it came. */
    private DeniedException resetAsRevoked() {
        cutAheadOfCause();
        return new DeniedException(Denial.REVOKED, "the policy that opened this tunnel is no longer in force");
    }
}
