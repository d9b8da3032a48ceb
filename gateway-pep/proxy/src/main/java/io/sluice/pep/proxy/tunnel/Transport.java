package io.sluice.pep.proxy.tunnel;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.Socket;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.nio.channels.NotYetConnectedException;
import java.util.concurrent.TimeUnit;

/** Event loops and the sockets that fit them: epoll where it is available, NIO elsewhere. */
public final class Transport {
    /** The most that Netty takes from a socket in one read. */
    public static final int MAX_READ_BYTES = 64 * 1024;

    private static final boolean EPOLL = Epoll.isAvailable();
    private static final int SHUTDOWN_LIMIT_SECONDS = 5;

    private Transport() {}

    /** One loop per core: nothing on them blocks, so more would only add context switches. */
    public static EventLoopGroup newEventLoops(String name) {
        return new MultiThreadIoEventLoopGroup(
                Runtime.getRuntime().availableProcessors(),
                new DefaultThreadFactory(name),
                EPOLL ? LastingEpoll.newFactory() : NioIoHandler.newFactory());
    }

    /** Closes every connection of {@code loops}, and waits for their threads to end. */
    public static void stop(EventLoopGroup loops) {
        loops.shutdownGracefully(0, SHUTDOWN_LIMIT_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    public static ServerSocketChannel newServerSocket() {
        return EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    public static SocketChannel newSocket() {
        return EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }

    /**
     * Ends the output of a socket that has none left to send. Netty's own way fills in two stack traces each time, for
     * the writes that it might have to fail.
     */
    static Future<?> sendFin(SocketChannel socket) {
        if (!(socket instanceof EpollSocketChannel epoll && epoll.fd() instanceof Socket descriptor)) {
            return socket.shutdownOutput();
        }
        try {
            descriptor.shutdown(false, true);
            return socket.newSucceededFuture();
        } catch (IOException | NotYetConnectedException e) {
            return socket.newFailedFuture(e);
        }
    }

    public static DatagramChannel newDatagramSocket() {
        return EPOLL ? new EpollDatagramChannel() : new NioDatagramChannel();
    }
}
