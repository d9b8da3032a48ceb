package io.sluice.tls.grpc;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.sluice.tls.AllowList;
import io.sluice.tls.Peer;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** Tells a gRPC service who is calling. */
public final class Peers {
    private static final Context.Key<Peer> PEER = Context.keyWithDefault("sluice-peer", Peer.ANONYMOUS);

    private Peers() {}

    /** The caller of the call being served, behind one of this class's interceptors. */
    public static Peer current() {
        return PEER.get();
    }

    /** Identifies the caller, and refuses only Actors. */
    public static ServerInterceptor interceptor() {
        return requiring(AllowList.ANYONE);
    }

    /** Identifies the caller, and refuses it with PERMISSION_DENIED unless it is listed. */
    public static ServerInterceptor requiring(AllowList clients) {
        return new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                Peer peer = of(call);
                if (clients.allows(peer)) {
                    return Contexts.interceptCall(Context.current().withValue(PEER, peer), call, headers, next);
                }
                String reason =
                        peer.actor() ? " is an Actor, and Actors are never allowed" : " is not on the allow-list";
                call.close(Status.PERMISSION_DENIED.withDescription(peer + reason), new Metadata());
                return new ServerCall.Listener<>() {};
            }
        };
    }

    private static Peer of(ServerCall<?, ?> call) {
        SSLSession session = call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
        try {
            return session == null ? Peer.ANONYMOUS : Peer.of((X509Certificate) session.getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException e) {
            return Peer.ANONYMOUS;
        }
    }
}
