package io.sluice.pep.egress;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Host;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One admitted CONNECT: the Actor's side, the way to its origins, and the lease that covers them. Confined to the event
 * loop that they share.
 *
 * <p>Every origin is reached through here, so a cut misses none. The lease is held until the last connection closes,
 * because an origin may still be receiving after the Actor has gone.
 */
final class ActorTunnel {
    private final Tunnel actorSide;
    private final Lease lease;
    private final Facilities gateway;
    private final Runnable onReleased;
    private final Subject subject;
    private final List<Tunnel> open = new ArrayList<>(2);
    private Subject lastAllowed;
    private @Nullable Future<Tunnel> dial;
    private @Nullable ActorOrigins httpOrigins;
    private boolean cut;
    private boolean awaitingCause;
    private boolean released;

    ActorTunnel(Tunnel actorSide, Subject subject, Lease lease, Facilities gateway, Runnable onReleased) {
        this.actorSide = actorSide;
        this.subject = subject;
        this.lastAllowed = subject;
        this.lease = lease;
        this.gateway = gateway;
        this.onReleased = onReleased;
        gateway.ledger().metrics().tunnelOpened();
        track(actorSide);
    }

    Tunnel actorSide() {
        return actorSide;
    }

    Facilities gateway() {
        return gateway;
    }

    ActorIdentity actor() {
        return lease.actor();
    }

    /** The Actor, the generation and the port. */
    Subject subject() {
        return subject;
    }

    /** The port of the CONNECT, which is the one that rules match and that is dialled. */
    int port() {
        return subject.port();
    }

    /** The policy to decide by. */
    CompiledPolicy policy() throws DeniedException {
        requireLease();
        return lease.policy();
    }

    /** A revocation counts from the moment it is known, before its cut reaches this loop. */
    void requireLease() throws DeniedException {
        if (!lease.isValid()) {
            // A denial could end the tunnel cleanly before the cut came. That is counted when its cause arrives.
            if (!cut && !open.isEmpty()) {
                cut = true;
                awaitingCause = true;
                resetAll();
            }
            throw new DeniedException(Denial.REVOKED, "the policy that opened this tunnel is no longer in force");
        }
    }

    /** Reaches a host that the policy allows, for a connection of this tunnel's own. Fails with a denial. */
    Future<Tunnel> connect(Host host) {
        EventLoop loop = actorSide.eventLoop();
        dial = gateway.origins().connect(loop, actor(), host, port());
        return Steps.then(loop, dial, this::adopt, Tunnel::reset);
    }

    /** The connections that this tunnel shares with the Actor's others. Called only while the tunnel is open. */
    ActorOrigins httpOrigins() {
        if (httpOrigins == null) {
            httpOrigins = gateway.pools().shareOf(lease, actorSide.eventLoop());
            httpOrigins.join(this);
        }
        return httpOrigins;
    }

    /** Records how an attempt to serve what a rule allows has ended, unless the tunnel closed before it did. */
    void recordOutcome(Stage stage, Subject asked, Future<?> attempt) {
        if (attempt.isSuccess()) {
            lastAllowed = asked;
            gateway.ledger().allowed(stage, asked);
        } else if (attempt.cause() instanceof DeniedException denial && (!cut || denial.denial() == Denial.REVOKED)) {
            recordDenied(stage, asked, denial);
        }
    }

    DeniedException recordDenied(Stage stage, Subject asked, DeniedException denial) {
        gateway.ledger().denied(stage, asked, denial);
        return denial;
    }

    /** Resets every connection, whatever it is doing and whatever it has yet to send. */
    void cut(Revocation cause) {
        if (httpOrigins != null) {
            httpOrigins.cut(cause);
        }
        if (awaitingCause || (!cut && !open.isEmpty())) {
            cut = true;
            awaitingCause = false;
            gateway.ledger().cut(lastAllowed, cause);
            resetAll();
        }
    }

    private Future<Tunnel> adopt(Tunnel origin) {
        try {
            requireLease();
        } catch (DeniedException revoked) {
            origin.reset();
            return actorSide.eventLoop().newFailedFuture(revoked);
        }
        track(origin);
        return actorSide.eventLoop().newSucceededFuture(origin);
    }

    private void track(Tunnel connection) {
        open.add(connection);
        connection.onClosed(ending -> onClosed(connection, ending));
    }

    private void onClosed(Tunnel connection, Tunnel.Ending ending) {
        open.remove(connection);
        if (ending == Tunnel.Ending.IDLE && !cut) {
            cut = true;
            gateway.ledger().cutForIdling(lastAllowed);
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
            if (httpOrigins == null) {
                lease.close();
            } else {
                httpOrigins.leave(this, lease);
            }
            gateway.ledger().metrics().tunnelClosed();
        }
    }

    /** The Actor's side goes first, so that it is told nothing about the origin's end. */
    private void resetAll() {
        List.copyOf(open).forEach(Tunnel::reset);
    }
}
