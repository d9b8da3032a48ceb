package io.sluice.pep.ingress;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.proxy.dial.Dialer;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.tls.Peer;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Opens mutual TLS connections to workers, and checks who has answered. Safe for any event loop. */
final class WorkerDialer {
    private final int port;
    private final Duration handshakeLimit;
    private final Dialer dialer;
    private final SslContext http1;
    private final SslContext http2;
    private final IngressMetrics metrics;

    WorkerDialer(IngressConfig config, IngressMetrics metrics) {
        Dialer given = config.dialer();
        IngressTimeouts timeouts = config.timeouts();
        this.port = config.workerPort().number();
        this.handshakeLimit = timeouts.handshake();
        this.dialer = given != null ? given : new TcpDialer(timeouts.connect(), timeouts.idle());
        // A worker has no host name to check. Its SPIFFE ID is checked after the handshake.
        SslContextBuilder tls = config.workers().busyClientContext().endpointIdentificationAlgorithm(null);
        this.http1 = Alpn.context(tls, Alpn.HTTP1_ONLY);
        this.http2 = Alpn.context(tls, Alpn.HTTP2_FIRST);
        this.metrics = metrics;
    }

    /** Called on {@code loop}. */
    Future<Tunnel> dial(EventLoop loop, Worker worker, boolean offerHttp2) {
        metrics.dialled();
        return Steps.then(
                loop,
                dialer.dial(loop, new InetSocketAddress(worker.address(), port)),
                tcp -> secure(tcp, offerHttp2 ? http2 : http1, worker),
                Tunnel::reset);
    }

    void release() {
        ReferenceCountUtil.release(http1);
        ReferenceCountUtil.release(http2);
    }

    private Future<Tunnel> secure(Tunnel tcp, SslContext context, Worker worker) {
        EventLoop loop = tcp.eventLoop();
        SslHandler tls = context.newHandler(ByteBufAllocator.DEFAULT);
        return Steps.then(
                loop,
                tcp.startTls(tls, handshakeLimit),
                connection -> {
                    try {
                        requireIdentity(tls, worker.spiffeId());
                        return loop.newSucceededFuture(connection);
                    } catch (SSLPeerUnverifiedException e) {
                        connection.reset();
                        return loop.newFailedFuture(e);
                    }
                },
                Tunnel::reset);
    }

    /** A pod's address passes to other pods, so the address alone says nothing about who answered. */
    private static void requireIdentity(SslHandler tls, String expected) throws SSLPeerUnverifiedException {
        Peer peer = Peer.of((X509Certificate) tls.engine().getSession().getPeerCertificates()[0]);
        if (peer.actor() || !expected.equals(peer.spiffeId())) {
            throw new SSLPeerUnverifiedException("it is " + peer + ", not " + InvalidInputException.quote(expected));
        }
    }
}
