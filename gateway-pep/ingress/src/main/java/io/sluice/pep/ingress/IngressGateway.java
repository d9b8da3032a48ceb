package io.sluice.pep.ingress;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import io.sluice.pep.ingress.routing.Bindings;
import io.sluice.pep.proxy.listener.TlsListener;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.pep.proxy.tunnel.Transport;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * A proxy that takes each caller's request to the Actor that it names, waking the Actor if need be.
 *
 * <p>A connection goes through {@link Doorman}, each request through {@link CallerRouter} and {@link ActorRequest}, and
 * then to {@link Workers}. A request and its connection to the worker share one event loop.
 */
public final class IngressGateway implements AutoCloseable {
    private static final int MAX_PENDING = 4_000;

    private final EventLoopGroup loops;
    private final TlsListener requests;
    private final TlsListener connects;

    private IngressGateway(EventLoopGroup loops, TlsListener requests, TlsListener connects) {
        this.loops = loops;
        this.requests = requests;
        this.connects = connects;
    }

    /**
     * Listens before it returns. The caller keeps ownership of {@code bindings}.
     *
     * @throws java.io.UncheckedIOException if an address cannot be bound, or the TLS settings cannot be used
     */
    public static IngressGateway start(IngressConfig config, Bindings bindings, MeterRegistry registry) {
        SslContext context = Alpn.context(config.front().busyServerContext(), Alpn.HTTP2_FIRST);
        IngressMetrics metrics = new IngressMetrics(registry);
        IngressTimeouts timeouts = config.timeouts();
        Workers workers = new Workers(config, metrics);
        Routes routes = new Routes(bindings, workers, timeouts, new Semaphore(config.maxConnections()), metrics);
        Semaphore connections = new Semaphore(config.maxConnections());
        Gauge.builder("sluice.ingress.connections", () -> config.maxConnections() - connections.availablePermits())
                .description("Callers' connections that are being served")
                .register(registry);
        TlsListener.Limits limits = new TlsListener.Limits(timeouts.handshake(), timeouts.idle(), MAX_PENDING);
        EventLoopGroup loops = Transport.newEventLoops("sluice-ingress");
        var _ = loops.terminationFuture().addListener(stopped -> {
            ReferenceCountUtil.release(context);
            workers.release();
        });
        try {
            return new IngressGateway(
                    loops,
                    TlsListener.bind(
                            config.listen(),
                            loops,
                            context,
                            limits,
                            new Doorman(Doorman.Door.REQUESTS, config, routes, connections)),
                    TlsListener.bind(
                            config.connectListen(),
                            loops,
                            context,
                            limits,
                            new Doorman(Doorman.Door.CONNECTS, config, routes, connections)));
        } catch (RuntimeException e) {
            Transport.stop(loops);
            throw e;
        }
    }

    public InetSocketAddress address() {
        return requests.address();
    }

    public InetSocketAddress connectAddress() {
        return connects.address();
    }

    /** Whether it is listening. It needs no edge to serve. */
    public boolean isReady() {
        return requests.isListening() && connects.isListening();
    }

    /** Stops listening, and waits up to {@code limit} for requests under way to be answered. */
    public void drain(Duration limit) {
        TlsListener.drain(List.of(requests, connects), limit);
    }

    /** Stops listening, and resets every connection. */
    @Override
    public void close() {
        requests.close();
        connects.close();
        Transport.stop(loops);
    }
}
