package io.sluice.pep.ingress;

import com.google.common.net.HostAndPort;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.proxy.dial.ConnectClient;
import io.sluice.pep.proxy.dial.ConnectReply;
import io.sluice.pep.proxy.dial.Dialer;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.http.OriginPool;
import io.sluice.pep.proxy.http.OriginStream;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http.Reuse;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.tls.Peer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reaches Actors through their workers, on pooled connections. Safe for any event loop. */
final class Workers {
    /**
     * What requests must have in common to share a connection. The binding's version is no part of it: a worker that
     * stops hosting an Actor cuts its connections.
     */
    private record Target(
            InetAddress worker, String workerSpiffeId, ActorName actor, Uid uid, int port, boolean grpc) {}

    private static final Logger log = LoggerFactory.getLogger(Workers.class);
    private static final int MAX_IDLE_PER_LOOP = 4096;

    private final WorkerPort workerPort;
    private final IngressTimeouts timeouts;
    private final Dialer dialer;
    private final SslContext http1;
    private final SslContext http2;
    private final IngressMetrics metrics;
    private final OriginPool.Limits limits;
    private final Map<EventLoop, OriginPool<Target>> pools = new ConcurrentHashMap<>();

    Workers(IngressConfig config, IngressMetrics metrics) {
        Dialer given = config.dialer();
        this.workerPort = config.workerPort();
        this.timeouts = config.timeouts();
        this.dialer = given != null ? given : new TcpDialer(timeouts.connect(), timeouts.idle());
        // A worker has no host name to check. Its SPIFFE ID is checked after the handshake.
        SslContextBuilder tls = config.workers().clientContext().endpointIdentificationAlgorithm(null);
        this.http1 = Alpn.context(tls, Alpn.HTTP1_ONLY);
        this.http2 = Alpn.context(tls, Alpn.HTTP2_FIRST);
        this.metrics = metrics;
        this.limits = new OriginPool.Limits(timeouts.nextRequest(), Reuse.USUAL_RECENCY, MAX_IDLE_PER_LOOP);
    }

    /** Whether the worker reads each request, and so may turn one away after it has been sent. */
    boolean areProxies() {
        return workerPort.kind() == WorkerPort.Kind.PROXY;
    }

    /** Called on {@code loop}. Fails with a {@link WrongWorkerException} or a {@link RefusedException}. */
    Future<OriginStream> open(EventLoop loop, Binding binding, int port, boolean grpc, Reuse reuse) {
        Target target =
                new Target(binding.worker(), binding.workerSpiffeId(), binding.actor(), binding.uid(), port, grpc);
        OriginPool<Target> pool = pools.get(loop);
        if (pool == null) {
            pool = new OriginPool<>(loop, limits);
            pools.put(loop, pool);
        }
        return pool.acquire(target, reuse, grpc, () -> dial(loop, target));
    }

    private Future<OriginConnection> dial(EventLoop loop, Target target) {
        metrics.dialled();
        InetSocketAddress address = new InetSocketAddress(target.worker(), workerPort.number());
        Future<Tunnel> secured =
                Steps.then(loop, dialer.dial(loop, address), tcp -> secure(tcp, target), Tunnel::reset);
        Future<OriginConnection> opened = Steps.then(
                loop,
                secured,
                worker -> areProxies() ? throughProxy(worker) : throughTunnel(worker, target),
                OriginConnection::reset);
        return Steps.explain(
                loop,
                opened,
                cause -> {
                    if (cause instanceof WrongWorkerException || cause instanceof RefusedException) {
                        return cause;
                    }
                    log.debug("No connection to the worker at {}", address, cause);
                    return new WrongWorkerException(Eviction.UNREACHABLE);
                },
                OriginConnection::reset);
    }

    private Future<Tunnel> secure(Tunnel tcp, Target target) {
        EventLoop loop = tcp.eventLoop();
        SslHandler tls = (areProxies() && target.grpc() ? http2 : http1).newHandler(ByteBufAllocator.DEFAULT);
        return Steps.then(
                loop,
                tcp.startTls(tls, timeouts.handshake()),
                worker -> {
                    try {
                        requireIdentity(tls, target.workerSpiffeId());
                        return loop.newSucceededFuture(worker);
                    } catch (SSLPeerUnverifiedException e) {
                        worker.reset();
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

    private static Future<OriginConnection> throughProxy(Tunnel worker) {
        return worker.eventLoop()
                .newSucceededFuture(OriginConnection.on(worker, worker.agreedOnHttp2(), HttpScheme.HTTPS));
    }

    private Future<OriginConnection> throughTunnel(Tunnel worker, Target target) {
        EventLoop loop = worker.eventLoop();
        HttpHeaders naming = new DefaultHttpHeaders()
                .set(RoutingHeaders.ACTOR, target.actor().toString());
        return Steps.then(
                loop,
                ConnectClient.send(worker, HostAndPort.fromParts("actor", target.port()), naming, timeouts.handshake()),
                reply -> reply.isAccepted()
                        ? loop.newSucceededFuture(OriginConnection.on(worker, target.grpc(), HttpScheme.HTTP))
                        : loop.newFailedFuture(refusalFor(reply, target.port())),
                OriginConnection::reset);
    }

    private static Exception refusalFor(ConnectReply reply, int port) {
        if (RoutingHeaders.saysStale(reply.status(), reply.headers())) {
            return new WrongWorkerException(Eviction.STALE);
        }
        return new RefusedException(
                HttpResponseStatus.BAD_GATEWAY,
                "the Actor's worker answered " + reply.status().code() + " when asked for its port " + port);
    }
}
