package io.sluice.pep.ingress;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.util.concurrent.Future;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.proxy.http.Http1Syntax;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.http.OriginPool;
import io.sluice.pep.proxy.http.OriginStream;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http.Reuse;
import io.sluice.pep.proxy.tunnel.Steps;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reaches Actors through their workers, on pooled connections. Safe for any event loop. */
final class Workers {
    /** What requests must have in common to share a connection. */
    sealed interface Destination permits Worker, ActorPort {}

    private static final Logger log = LoggerFactory.getLogger(Workers.class);
    private static final int MAX_IDLE_PER_LOOP = 4096;

    private final boolean proxies;
    private final IngressTimeouts timeouts;
    private final WorkerDialer dialer;
    private final Map<EventLoop, OnLoop> loops = new ConcurrentHashMap<>();

    Workers(IngressConfig config, IngressMetrics metrics) {
        this.proxies = config.workerPort().kind() == WorkerPort.Kind.PROXY;
        this.timeouts = config.timeouts();
        this.dialer = new WorkerDialer(config, metrics);
    }

    /** Called once every event loop has stopped. */
    void release() {
        dialer.release();
    }

    /** Whether the worker reads each request, and so may turn one away after it has been sent. */
    boolean areProxies() {
        return proxies;
    }

    /** Called on {@code loop}. Fails with a {@link WrongWorkerException} or a {@link RefusedException}. */
    Future<OriginStream> open(EventLoop loop, ActorPort target, HttpRequest head, Reuse reuse) {
        OnLoop local = loops.get(loop);
        if (local == null) {
            local = new OnLoop(loop);
            loops.put(loop, local);
        }
        return local.open(target, head, reuse);
    }

    /** One event loop's connections, confined to it. */
    private final class OnLoop {
        private final EventLoop loop;
        private final OriginPool<Destination> pool;
        private final ActorTunnels tunnels;

        OnLoop(EventLoop loop) {
            this.loop = loop;
            this.pool = new OriginPool<>(
                    loop, new OriginPool.Limits(timeouts.nextRequest(), Reuse.USUAL_RECENCY, MAX_IDLE_PER_LOOP));
            this.tunnels = new ActorTunnels(loop, dialer, timeouts);
        }

        Future<OriginStream> open(ActorPort target, HttpRequest head, Reuse reuse) {
            Future<OriginStream> acquired = acquire(target, reuse);
            if (proxies || target.passage() != Passage.SHARED) {
                return acquired;
            }
            return Steps.then(
                    loop,
                    acquired,
                    stream ->
                            stream.reserve(Http1Syntax.maxLength(head)) ? acquired : acquire(target.inPrivate(), reuse),
                    OriginStream::abandon);
        }

        private Future<OriginStream> acquire(ActorPort target, Reuse reuse) {
            boolean grpc = target.passage() == Passage.GRPC;
            // A proxy routes and frames each request itself, so any Actor's may follow another's. gRPC calls run side
            // by side, and one Actor's could use up the window of all.
            Destination key = proxies && !grpc ? target.worker() : target;
            return pool.acquire(key, reuse, grpc, () -> dial(target));
        }

        private Future<OriginConnection> dial(ActorPort target) {
            return Steps.explain(
                    loop,
                    proxies ? dialProxy(target) : tunnels.open(target),
                    cause -> {
                        if (ActorPort.isRefusal(cause)) {
                            return cause;
                        }
                        log.debug(
                                "No connection to the worker at {}",
                                target.worker().address(),
                                cause);
                        return new WrongWorkerException(Eviction.UNREACHABLE);
                    },
                    OriginConnection::reset);
        }

        private Future<OriginConnection> dialProxy(ActorPort target) {
            return Steps.then(
                    loop,
                    dialer.dial(loop, target.worker(), target.passage() == Passage.GRPC),
                    proxy -> loop.newSucceededFuture(
                            OriginConnection.on(proxy, proxy.agreedOnHttp2(), HttpScheme.HTTPS)),
                    OriginConnection::reset);
        }
    }
}
