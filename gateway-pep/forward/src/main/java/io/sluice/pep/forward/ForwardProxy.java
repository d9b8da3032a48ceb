package io.sluice.pep.forward;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import io.netty.channel.EventLoopGroup;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.listener.Http1Connect;
import io.sluice.pep.proxy.listener.TcpListener;
import io.sluice.pep.proxy.tunnel.SocketTunnel;
import io.sluice.pep.proxy.tunnel.Transport;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * An ordinary HTTP proxy, whose clients reach the egress gateway as one Actor. It decides nothing itself.
 *
 * <p>A connection goes through {@link FirstRequest}, then {@link ConnectRelay} or {@link PlainRequests}. It and its
 * tunnels share one event loop.
 */
public final class ForwardProxy implements AutoCloseable {
    /** As at the gateway. */
    private static final Duration IDLE_LIMIT = Duration.ofHours(1);

    private final ForwardConfig config;
    private final GatewayLink gateway;
    private final Semaphore room;
    private final EventLoopGroup loops = Transport.newEventLoops("sluice-forward");
    private final TcpListener listener;

    /**
     * Listens before it returns.
     *
     * @throws UncheckedIOException if the address cannot be bound
     */
    public ForwardProxy(ForwardConfig config) {
        this.config = config;
        this.gateway = new GatewayLink(config.gateway(), config.tls(), IDLE_LIMIT);
        this.room = new Semaphore(config.maxClients());
        try {
            this.listener =
                    TcpListener.bind(config.listen(), loops, socket -> serve(new SocketTunnel(socket, IDLE_LIMIT)));
        } catch (RuntimeException e) {
            Transport.stop(loops);
            throw e;
        }
    }

    public InetSocketAddress address() {
        return listener.address();
    }

    /** Stops listening, and resets every connection. */
    @Override
    public void close() {
        listener.close();
        Transport.stop(loops);
    }

    private void serve(Tunnel client) {
        if (!room.tryAcquire()) {
            new RefusedException(
                            SERVICE_UNAVAILABLE,
                            "this proxy is at its limit of " + config.maxClients() + " connections")
                    .sendAndFinish(client);
            return;
        }
        client.onClosed(ending -> room.release());
        Duration limit = config.silenceLimit();
        FirstRequest.await(
                client,
                limit,
                () -> Http1Connect.read(
                        client, limit, request -> ConnectRelay.start(request, gateway, limit), malformed -> {}),
                () -> PlainRequests.serve(client, gateway, limit));
    }
}
