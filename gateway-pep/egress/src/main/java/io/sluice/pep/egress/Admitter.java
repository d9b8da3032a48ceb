package io.sluice.pep.egress;

import io.netty.channel.EventLoop;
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
import org.jspecify.annotations.Nullable;

/** Answers each CONNECT: who is asking, and whether that Actor has a policy in force. Safe for any event loop. */
final class Admitter implements TlsListener.Acceptor {
    private final EgressConfig config;
    private final PolicySource policies;
    private final Origins origins;
    private final EgressMetrics metrics;

    Admitter(EgressConfig config, PolicySource policies, EgressMetrics metrics) {
        this.config = config;
        this.policies = policies;
        this.origins = config.newOrigins();
        this.metrics = metrics;
    }

    @Override
    public void onConnection(Tunnel tunnel, List<X509Certificate> peerChain) {
        Http1Connect.read(
                tunnel,
                config.timeouts().handshake(),
                request -> onConnect(request, peerChain),
                () -> metrics.denied(Stage.CONNECT, Denial.MALFORMED));
    }

    @Override
    public void onHandshakeFailure() {
        metrics.denied(Stage.CONNECT, Denial.CERTIFICATE);
    }

    private void onConnect(ConnectRequest request, List<X509Certificate> peerChain) {
        try {
            new Lookup(request).start(identify(peerChain));
        } catch (DeniedException denial) {
            refuse(request, denial);
        }
    }

    private ActorIdentity identify(List<X509Certificate> chain) throws DeniedException {
        // The handshake checked this too, but a connection can outlive its certificate.
        Instant now = config.clock().instant();
        for (X509Certificate certificate : chain) {
            if (now.isAfter(certificate.getNotAfter().toInstant())) {
                throw new DeniedException(Denial.CERTIFICATE, "the certificate has expired");
            }
        }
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
    private final class Lookup {
        private final ConnectRequest request;
        private final EventLoop loop;
        private @Nullable ActorTunnel admitted;

        Lookup(ConnectRequest request) {
            this.request = request;
            this.loop = request.tunnel().eventLoop();
        }

        @SuppressWarnings("FutureReturnValueIgnored") // An admission never fails.
        void start(ActorIdentity actor) {
            policies.acquire(actor, cause -> runOnLoop(() -> onRevoked(cause))).thenAccept(admission -> {
                if (!runOnLoop(() -> onAdmission(admission)) && admission instanceof Lease lease) {
                    lease.close();
                }
            });
        }

        /** False if the gateway has stopped, which has reset the tunnel already. */
        private boolean runOnLoop(Runnable task) {
            try {
                loop.execute(task);
                return true;
            } catch (RejectedExecutionException stopped) {
                return false;
            }
        }

        private void onAdmission(Admission admission) {
            if (admission instanceof Lease lease) {
                onLease(lease);
            } else if (admission instanceof Refusal refusal) {
                boolean verdict = refusal.httpStatus() == HttpResponseStatus.FORBIDDEN.code();
                refuse(
                        request,
                        new DeniedException(verdict ? Denial.NO_POLICY : Denial.POLICY_UNAVAILABLE, refusal.reason()));
            }
        }

        private void onLease(Lease lease) {
            Tunnel tunnel = request.tunnel();
            if (!tunnel.isOpen()) {
                lease.close();
            } else if (!lease.isValid()) {
                lease.close();
                metrics.denied(Stage.CONNECT, Denial.REVOKED);
                tunnel.reset();
            } else if (lease.policy().isEmpty()) {
                lease.close();
                refuse(request, new DeniedException(Denial.NO_POLICY, "the Actor's egress policy has no rules"));
            } else {
                admitted = new ActorTunnel(tunnel, request.port(), lease, origins, metrics);
                metrics.allowed(Stage.CONNECT);
                request.accept();
                FirstBytes.await(admitted, config.timeouts());
            }
        }

        /** One that comes before the admission needs no action, because the lease will be found invalid. */
        private void onRevoked(Revocation cause) {
            if (admitted != null) {
                admitted.cut(cause);
            }
        }
    }
}
