package io.sluice.pep.egress;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicySource;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.listener.ConnectRequest;
import io.sluice.pep.proxy.listener.Http1Connect;
import io.sluice.pep.proxy.listener.TlsListener;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers each CONNECT: who is asking, and whether that Actor has a policy in force. Safe for any event loop. */
final class Admitter implements TlsListener.Acceptor {
    private final EgressConfig config;
    private final PolicySource policies;
    private final Origins origins;
    private final EgressMetrics metrics;
    private final TunnelQuota quota;

    Admitter(EgressConfig config, PolicySource policies, Origins origins, EgressMetrics metrics) {
        this.config = config;
        this.policies = policies;
        this.origins = origins;
        this.quota = new TunnelQuota(config.limits());
        this.metrics = metrics;
    }

    /** A connection is charged to its Actor at once, so that one which never sends its CONNECT is limited too. */
    @Override
    public boolean onConnection(Tunnel tunnel, List<X509Certificate> peerChain) {
        ActorIdentity actor;
        try {
            actor = identify(peerChain);
            quota.take(actor);
        } catch (DeniedException denial) {
            readConnect(tunnel, request -> refuse(request, denial));
            return false;
        }
        Applicant applicant = new Applicant(tunnel, actor, peerChain);
        tunnel.onClosed(ending -> applicant.onClosed());
        readConnect(tunnel, applicant::onConnect);
        return true;
    }

    @Override
    public void onHandshakeFailure() {
        metrics.denied(Stage.CONNECT, Denial.CERTIFICATE);
    }

    @Override
    public void onCrowdedOut() {
        metrics.denied(Stage.CONNECT, Denial.HANDSHAKE_LIMIT);
    }

    private void readConnect(Tunnel tunnel, Consumer<ConnectRequest> onRequest) {
        Http1Connect.read(
                tunnel,
                config.timeouts().handshake(),
                onRequest,
                () -> metrics.denied(Stage.CONNECT, Denial.MALFORMED));
    }

    private boolean hasExpired(List<X509Certificate> chain) {
        Instant now = config.clock().instant();
        return chain.stream()
                .anyMatch(certificate -> now.isAfter(certificate.getNotAfter().toInstant()));
    }

    private ActorIdentity identify(List<X509Certificate> chain) throws DeniedException {
        try {
            return config.actorCertificates().identity(chain.get(0));
        } catch (InvalidInputException e) {
            throw new DeniedException(Denial.CERTIFICATE, e.field() + ": " + e.reason());
        }
    }

    private void refuse(ConnectRequest request, DeniedException denial) {
        metrics.denied(Stage.CONNECT, denial.denial());
        request.refuse(denial);
    }

    /** Joins a CONNECT to its admission and its revocation, which come in either order. Confined to the tunnel's loop. */
    private final class Applicant {
        private final Tunnel tunnel;
        private final ActorIdentity actor;
        private final List<X509Certificate> chain;
        private @Nullable ActorTunnel admitted;
        private @Nullable Revocation revocation;
        private boolean resetUnadmitted;

        Applicant(Tunnel tunnel, ActorIdentity actor, List<X509Certificate> chain) {
            this.tunnel = tunnel;
            this.actor = actor;
            this.chain = chain;
        }

        /** An admitted tunnel keeps its place in the quota until its origins have closed as well. */
        void onClosed() {
            if (admitted == null) {
                quota.giveBack(actor);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // An admission never fails.
        void onConnect(ConnectRequest request) {
            // The handshake checked this too, but a connection can outlive its certificate.
            if (hasExpired(chain)) {
                refuse(request, new DeniedException(Denial.CERTIFICATE, "the certificate has expired"));
                return;
            }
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
            if (admission instanceof Lease lease) {
                onLease(request, lease);
            } else if (admission instanceof Refusal refusal) {
                boolean verdict = refusal.httpStatus() == HttpResponseStatus.FORBIDDEN.code();
                refuse(
                        request,
                        new DeniedException(verdict ? Denial.NO_POLICY : Denial.POLICY_UNAVAILABLE, refusal.reason()));
            }
        }

        private void onLease(ConnectRequest request, Lease lease) {
            if (!tunnel.isOpen()) {
                lease.close();
            } else if (!lease.isValid()) {
                lease.close();
                metrics.denied(Stage.CONNECT, Denial.REVOKED);
                resetUnadmitted = true;
                countEarlyCut();
                tunnel.reset();
            } else if (lease.policy().isEmpty()) {
                lease.close();
                refuse(request, new DeniedException(Denial.NO_POLICY, "the Actor's egress policy has no rules"));
            } else {
                tunnel.awaitPeerOnFinish(config.timeouts().lastBytes());
                admitted =
                        new ActorTunnel(tunnel, request.port(), lease, origins, metrics, () -> quota.giveBack(actor));
                metrics.allowed(Stage.CONNECT);
                request.accept();
                FirstBytes.await(admitted, config.timeouts());
            }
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
                metrics.cut(revocation);
            }
        }
    }
}
