package io.sluice.pep.proxy.listener;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.SocketChannel;
import io.sluice.pep.proxy.tunnel.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Accepts TCP connections. */
public final class TcpListener implements AutoCloseable {
    private final Channel server;

    private TcpListener(Channel server) {
        this.server = server;
    }

    /**
     * Listens before it returns. {@code onConnection} runs on each connection's event loop, before anything is read.
     *
     * @throws UncheckedIOException if the address cannot be bound
     */
    public static TcpListener bind(
            InetSocketAddress address, EventLoopGroup loops, Consumer<SocketChannel> onConnection) {
        ChannelFactory<ServerChannel> sockets = Transport::newServerSocket;
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channelFactory(sockets)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel socket) {
                        onConnection.accept(socket);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            String message = "cannot listen on " + address.getHostString() + ":" + address.getPort() + ": "
                    + bound.cause().getMessage();
            throw new UncheckedIOException(message, new IOException(bound.cause()));
        }
        return new TcpListener(bound.channel());
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) server.localAddress();
    }

    public boolean isListening() {
        return server.isActive();
    }

    /** Stops accepting. Connections already accepted carry on. */
    @Override
    public void close() {
        if (server.isOpen()) {
            server.close().awaitUninterruptibly();
        }
    }
}
