package io.sluice.pep.forward;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.sluice.api.InvalidInputException.quote;

import com.google.common.net.HostAndPort;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.http.Http1Forwarder;
import io.sluice.pep.proxy.http.Loss;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.http.OriginPool;
import io.sluice.pep.proxy.http.OriginStream;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http.Reuse;
import io.sluice.pep.proxy.http.Route;
import io.sluice.pep.proxy.http.Router;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Sends one client's {@code http://} requests through a tunnel for each port. Hosts share it, since the gateway takes the
 * port from the tunnel but the host from each request. Confined to the client's event loop.
 */
final class PlainRequests implements Router {
    private static final int MAX_IDLE_TUNNELS = 4;

    private final Tunnel client;
    private final GatewayLink gateway;
    private final OriginPool<Integer> byPort;
    private final Set<OriginConnection> connections = new HashSet<>();

    private PlainRequests(Tunnel client, GatewayLink gateway, Duration silenceLimit) {
        this.client = client;
        this.gateway = gateway;
        this.byPort = new OriginPool<>(
                client.eventLoop(), new OriginPool.Limits(silenceLimit, silenceLimit, MAX_IDLE_TUNNELS));
    }

    static void serve(Tunnel client, GatewayLink gateway, Duration silenceLimit) {
        PlainRequests router = new PlainRequests(client, gateway, silenceLimit);
        Http1Forwarder.serve(client, router, silenceLimit);
        client.onClosed(ending -> List.copyOf(router.connections).forEach(OriginConnection::close));
    }

    @Override
    public Route route(HttpRequest head, String authority, boolean http2) throws RefusedException {
        int port = portOf(authority);
        return new Route() {
            @Override
            public Future<OriginStream> open(Reuse reuse) {
                return byPort.acquire(port, reuse, false, () -> dial(port));
            }

            @Override
            public boolean retriesAfter(Loss loss) {
                if (loss == Loss.UNSENT) {
                    return true;
                }
                // The gateway answers for an origin that fails. A tunnel that breaks was cut, and is shown as such.
                client.reset();
                return false;
            }
        };
    }

    @Override
    public void onMalformed(RefusedException refusal) {
        // The client is told, and nobody else needs to be.
    }

    private Future<OriginConnection> dial(int port) {
        EventLoop loop = client.eventLoop();
        return Steps.then(
                loop,
                gateway.open(loop, port),
                tunnel -> loop.newSucceededFuture(adopt(tunnel)),
                OriginConnection::reset);
    }

    private OriginConnection adopt(Tunnel tunnel) {
        OriginConnection connection = OriginConnection.on(tunnel, false, HttpScheme.HTTP);
        connections.add(connection);
        connection.onClosed(() -> connections.remove(connection));
        return connection;
    }

    private static int portOf(String authority) throws RefusedException {
        try {
            int port = HostAndPort.fromString(authority).getPortOrDefault(HttpScheme.HTTP.port());
            if (port == 0) {
                throw badPort(authority);
            }
            return port;
        } catch (IllegalArgumentException e) {
            throw badPort(authority);
        }
    }

    private static RefusedException badPort(String authority) {
        return new RefusedException(BAD_REQUEST, quote(authority) + " is not a host with a port from 1 to 65535");
    }
}
