package io.sluice.pep.egress;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.PolicySource;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http2.Http2Session;
import io.sluice.pep.proxy.listener.ConnectRequest;
import io.sluice.pep.proxy.listener.Expiry;
import io.sluice.pep.proxy.listener.Http1Connect;
import io.sluice.pep.proxy.listener.Http2Connect;
import io.sluice.pep.proxy.listener.TlsListener;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.tls.ChainCache;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds out whose connection it is, and lets its CONNECTs apply for a lease while it may. Safe for any event loop. */
final class Admitter implements TlsListener.Acceptor {
    private static final int MAX_KNOWN_HOLDERS = 20_000;

    private final EgressConfig config;
    private final PolicySource policies;
    private final Facilities gateway;
    private final Quota tunnels;
    private final Quota multiplexed;
    private final ChainCache<Holder> holders = new ChainCache<>(MAX_KNOWN_HOLDERS);

    private record Holder(ActorIdentity actor, Expiry expiry) {}

    Admitter(EgressConfig config, PolicySource policies, Facilities gateway) {
        this.config = config;
        this.policies = policies;
        this.gateway = gateway;
        this.tunnels = new Quota(config.limits(), "tunnels");
        this.multiplexed = new Quota(config.limits(), "HTTP/2 connections");
    }

    /** A connection is charged to its Actor at once, so that one which never sends a CONNECT is limited too. */
    @Override
    public boolean onConnection(Tunnel connection, List<X509Certificate> peerChain) {
        Holder holder = null;
        try {
            holder = identify(peerChain);
            if (connection.agreedOnHttp2()) {
                serveMany(connection, holder);
            } else {
                serveOne(connection, holder);
            }
            return true;
        } catch (DeniedException denial) {
            refuseAll(connection, holder == null ? null : holder.actor(), denial);
            return false;
        }
    }

    @Override
    public void onHandshakeFailure(Throwable cause) {
        String reason = "no TLS handshake: " + HandshakeFailures.describe(cause);
        gateway.ledger().denied(Stage.CONNECT, Subject.UNKNOWN, Denial.CERTIFICATE, reason);
    }

    @Override
    public void onCrowdedOut() {
        gateway.ledger().denied(Stage.CONNECT, Subject.UNKNOWN, Denial.HANDSHAKE_LIMIT, "too many pending connections");
    }

    @Override
    public boolean hasWorkLeft() {
        return tunnels.isInUse();
    }

    private void serveOne(Tunnel connection, Holder holder) throws DeniedException {
        Applicant applicant = enrol(connection, holder.actor());
        readConnect(connection, holder.actor(), request -> apply(applicant, request, holder));
    }

    private void serveMany(Tunnel connection, Holder holder) throws DeniedException {
        ActorIdentity actor = holder.actor();
        multiplexed.take(actor);
        connection.onClosed(ending -> multiplexed.giveBack(actor));
        Http2Session session =
                readConnects(connection, actor, gateway.timeouts().nextRequest(), request -> {
                    try {
                        apply(enrol(request.tunnel(), actor), request, holder);
                    } catch (DeniedException denial) {
                        refuse(request, actor, denial);
                    }
                });
        holder.expiry().giveNotice(connection, session::shutDown);
    }

    private void refuseAll(Tunnel connection, @Nullable ActorIdentity actor, DeniedException denial) {
        Consumer<ConnectRequest> refusal = request -> {
            refuse(request, actor, denial);
            // What stands against this connection may not stand against the client's next.
            connection.drain();
        };
        if (connection.agreedOnHttp2()) {
            readConnects(connection, actor, gateway.timeouts().handshake(), refusal);
        } else {
            readConnect(connection, actor, refusal);
        }
    }

    private Applicant enrol(Tunnel tunnel, ActorIdentity actor) throws DeniedException {
        tunnels.take(actor);
        return new Applicant(tunnel, actor, gateway, () -> tunnels.giveBack(actor));
    }

    private void apply(Applicant applicant, ConnectRequest request, Holder holder) {
        if (holder.expiry().hasPassed()) {
            refuse(request, holder.actor(), new DeniedException(Denial.CERTIFICATE, "the certificate has expired"));
        } else {
            applicant.apply(request, policies);
        }
    }

    private void readConnect(Tunnel connection, @Nullable ActorIdentity actor, Consumer<ConnectRequest> onRequest) {
        Http1Connect.read(
                connection, gateway.timeouts().handshake(), onRequest, refusal -> onMalformed(actor, refusal));
    }

    private Http2Session readConnects(
            Tunnel connection,
            @Nullable ActorIdentity actor,
            Duration unusedLimit,
            Consumer<ConnectRequest> onRequest) {
        return Http2Connect.serve(
                connection, unusedLimit, gateway.timeouts().idle(), onRequest, refusal -> onMalformed(actor, refusal));
    }

    private Holder identify(List<X509Certificate> chain) throws DeniedException {
        try {
            return holders.get(
                    chain,
                    () -> new Holder(
                            config.actorCertificates().identity(chain.getFirst()), Expiry.of(chain, config.clock())));
        } catch (InvalidInputException e) {
            throw new DeniedException(Denial.CERTIFICATE, e.field() + ": " + e.reason());
        } catch (CertificateException e) {
            throw new DeniedException(Denial.CERTIFICATE, "certificate: it has no encoding");
        }
    }

    private void onMalformed(@Nullable ActorIdentity actor, RefusedException refusal) {
        gateway.ledger().denied(Stage.CONNECT, Subject.of(actor, 0), Denial.MALFORMED, refusal.getMessage());
    }

    private void refuse(ConnectRequest request, @Nullable ActorIdentity actor, DeniedException denial) {
        gateway.ledger().denied(Stage.CONNECT, Subject.of(actor, request.port()), denial);
        request.refuse(denial);
    }
}
