package io.sluice.pep.egress;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicySource;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.listener.ConnectRequest;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Joins a CONNECT to its admission and its revocation, which come in either order. Confined to the tunnel's loop. */
final class Applicant {
    private final Tunnel tunnel;
    private final ActorIdentity actor;
    private final Facilities gateway;
    private final Runnable onReleased;
    private Subject subject;
    private @Nullable ActorTunnel admitted;
    private @Nullable Revocation revocation;
    private boolean resetUnadmitted;

    /** {@code onReleased} runs once the tunnel has closed, and if it was admitted, its own origin as well. */
    Applicant(Tunnel tunnel, ActorIdentity actor, Facilities gateway, Runnable onReleased) {
        this.tunnel = tunnel;
        this.actor = actor;
        this.gateway = gateway;
        this.onReleased = onReleased;
        this.subject = Subject.of(actor, 0);
        tunnel.onClosed(ending -> {
            if (admitted == null) {
                onReleased.run();
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // An admission never fails.
    void apply(ConnectRequest request, PolicySource policies) {
        subject = Subject.of(actor, request.port());
        policies.acquire(actor, cause -> runOnLoop(() -> onRevoked(cause))).thenAccept(admission -> {
            if (!runOnLoop(() -> onAdmission(request, admission)) && admission instanceof Lease lease) {
                lease.close();
            }
        });
    }

    /** False if the gateway has stopped, which has reset the tunnel already. */
    private boolean runOnLoop(Runnable task) {
        try {
            tunnel.eventLoop().execute(task);
            return true;
        } catch (RejectedExecutionException stopped) {
            return false;
        }
    }

    private void onAdmission(ConnectRequest request, Admission admission) {
        switch (admission) {
            case Lease lease -> {
                subject = subject.under(lease.generation());
                onLease(request, lease);
            }
            case Refusal refusal -> {
                boolean verdict = refusal.httpStatus() == HttpResponseStatus.FORBIDDEN.code();
                refuse(request, verdict ? Denial.NO_POLICY : Denial.POLICY_UNAVAILABLE, refusal.reason());
            }
        }
    }

    private void onLease(ConnectRequest request, Lease lease) {
        if (!tunnel.isOpen()) {
            lease.close();
        } else if (!lease.isValid()) {
            lease.close();
            gateway.ledger().denied(Stage.CONNECT, subject, Denial.REVOKED, "the policy ended as it was looked up");
            resetUnadmitted = true;
            countEarlyCut();
            tunnel.reset();
        } else if (lease.policy().isEmpty()) {
            lease.close();
            refuse(request, Denial.NO_POLICY, "the Actor's egress policy has no rules");
        } else {
            tunnel.awaitPeerOnFinish(gateway.timeouts().lastBytes());
            admitted = new ActorTunnel(tunnel, subject, lease, gateway, onReleased);
            gateway.ledger().allowed(Stage.CONNECT, subject);
            request.accept();
            FirstBytes.await(admitted);
        }
    }

    private void refuse(ConnectRequest request, Denial denial, String reason) {
        gateway.ledger().denied(Stage.CONNECT, subject, denial, reason);
        request.refuse(new DeniedException(denial, reason));
    }

    /** One that comes before the admission resets nothing, because the lease will be found invalid. */
    private void onRevoked(Revocation cause) {
        if (admitted != null) {
            admitted.cut(cause);
        } else {
            revocation = cause;
            countEarlyCut();
        }
    }

    /** Runs for the reset and for its cause, and counts on whichever is second. */
    private void countEarlyCut() {
        if (resetUnadmitted && revocation != null) {
            gateway.ledger().cut(subject, revocation);
        }
    }
}
