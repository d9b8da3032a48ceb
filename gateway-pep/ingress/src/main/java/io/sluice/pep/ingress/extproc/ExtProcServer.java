package io.sluice.pep.ingress.extproc;

import com.google.common.base.Throwables;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.pep.ingress.routing.Bindings;
import io.sluice.tls.grpc.HealthService;
import io.sluice.tls.grpc.Peers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Answers Envoy's ext_proc filter as Substrate's router does, from a cache of bindings.
 *
 * <p>Envoy opens one stream for each request. {@link Processor} admits it, and an {@link Exchange} answers its messages.
 */
public final class ExtProcServer implements AutoCloseable {
    /** Twice what Envoy buffers by default, so that a body which it sends whole gets through. */
    private static final int MAX_MESSAGE_BYTES = 2 << 20;

    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    private final Server server;
    private final HealthService health;
    private final InetSocketAddress address;

    private ExtProcServer(Server server, HealthService health) {
        this.server = server;
        this.health = health;
        this.address = (InetSocketAddress) server.getListenSockets().getFirst();
    }

    /**
     * Listens before it returns. The caller keeps ownership of {@code bindings}.
     *
     * @throws UncheckedIOException if the address cannot be bound, or the TLS settings cannot be used
     */
    public static ExtProcServer start(ExtProcConfig config, Bindings bindings, MeterRegistry meters) {
        HealthService health = new HealthService(config.envoys());
        Server server = config.transport()
                .server(config.listen())
                // Nothing here blocks, so a hit is answered on the thread that read it.
                .directExecutor()
                .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                .addService(ServerInterceptors.intercept(
                        new Processor(config, bindings, meters), Peers.requiring(config.envoys())))
                .addService(health)
                .build();
        try {
            server.start();
        } catch (IOException e) {
            health.close();
            String cause = Throwables.getRootCause(e).getMessage();
            throw new UncheckedIOException("the ingress cannot listen on " + config.listen() + ": " + cause, e);
        }
        ExtProcServer started = new ExtProcServer(server, health);
        health.follow(started::isReady);
        return started;
    }

    public InetSocketAddress address() {
        return address;
    }

    /** Whether it is listening. It needs no edge to serve. */
    public boolean isReady() {
        return !server.isShutdown();
    }

    /** Stops listening, and waits up to {@code limit} for the open streams to end. */
    public void drain(Duration limit) {
        health.close();
        server.shutdown();
        awaitEnd(limit);
    }

    /** Stops listening, and cancels every stream. */
    @Override
    public void close() {
        health.close();
        server.shutdownNow();
        awaitEnd(CLOSE_LIMIT);
    }

    private void awaitEnd(Duration limit) {
        try {
            server.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
