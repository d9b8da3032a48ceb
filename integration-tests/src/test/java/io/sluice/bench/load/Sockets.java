package io.sluice.bench.load;

import com.google.common.net.HostAndPort;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The event loops of a load and its origins. Closing them closes every socket. */
public final class Sockets implements AutoCloseable {
    private final EventLoopGroup loops = Transport.newEventLoops("load");

    /** Listens on a free port of loopback, and returns that port. */
    public int listen(Consumer<Channel> setUp) {
        ChannelFactory<ServerChannel> sockets = Transport::newServerSocket;
        Channel server = new ServerBootstrap()
                .group(loops)
                .channelFactory(sockets)
                .childHandler(initializer(setUp))
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
        return ((InetSocketAddress) server.localAddress()).getPort();
    }

    public CompletableFuture<Channel> connect(HostAndPort server, Consumer<Channel> setUp) {
        ChannelFactory<Channel> sockets = Transport::newSocket;
        ChannelFuture connected = new Bootstrap()
                .group(loops)
                .channelFactory(sockets)
                .handler(initializer(setUp))
                .connect(server.getHost(), server.getPort());
        return completable(connected).thenApply(done -> connected.channel());
    }

    public static <T> CompletableFuture<T> completable(Future<T> future) {
        CompletableFuture<T> result = new CompletableFuture<>();
        var _ = future.addListener(done -> {
            if (future.isSuccess()) {
                result.complete(future.getNow());
            } else {
                result.completeExceptionally(future.cause());
            }
        });
        return result;
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private static ChannelInitializer<Channel> initializer(Consumer<Channel> setUp) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                setUp.accept(channel);
            }
        };
    }
}
