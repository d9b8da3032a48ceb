package io.sluice.pep.proxy.dial;

import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.pep.proxy.tunnel.SocketTunnel;
import io.sluice.pep.proxy.tunnel.Transport;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Dials plain TCP. It resolves nothing, so the address that it is given is the address that it reaches. */
public record TcpDialer(Duration connectLimit, Duration idleLimit) implements Dialer {
    @Override
    public Future<Tunnel> dial(EventLoop loop, InetSocketAddress address) {
        SocketChannel socket;
        try {
            socket = Transport.newSocket();
        } catch (RuntimeException outOfDescriptors) {
            return loop.newFailedFuture(outOfDescriptors);
        }
        socket.config().setConnectTimeoutMillis(Math.toIntExact(connectLimit.toMillis()));
        Promise<Tunnel> dialled = loop.newPromise();
        loop.register(socket).addListener(registered -> {
            if (registered.isSuccess()) {
                connect(socket, address, dialled);
            } else {
                dialled.tryFailure(registered.cause());
            }
        });
        return dialled;
    }

    private void connect(SocketChannel socket, InetSocketAddress address, Promise<Tunnel> dialled) {
        Tunnel tunnel = new SocketTunnel(socket, idleLimit);
        dialled.addListener(outcome -> {
            if (!outcome.isSuccess()) {
                tunnel.reset();
            }
        });
        socket.connect(address).addListener(connected -> {
            if (connected.isSuccess()) {
                dialled.trySuccess(tunnel);
            } else {
                dialled.tryFailure(connected.cause());
            }
        });
    }
}
