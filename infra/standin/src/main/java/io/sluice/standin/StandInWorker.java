package io.sluice.standin;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.sluice.api.name.ActorName;
import io.sluice.tls.AllowList;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A Substrate worker as its router sees it: a CONNECT port and a proxy port in front of the Actors that it hosts. */
public final class StandInWorker implements AutoCloseable {
    private static final int SHUTDOWN_LIMIT_SECONDS = 5;

    private final EventLoopGroup loops;
    private final Tenants tenants = new Tenants();
    private final AllowList router;
    private final InetSocketAddress connectAddress;
    private final InetSocketAddress proxyAddress;

    private StandInWorker(
            EventLoopGroup loops,
            InetSocketAddress connectPort,
            InetSocketAddress proxyPort,
            MutualTls tls,
            String routerSpiffeId) {
        this.loops = loops;
        this.router = AllowList.of(List.of(routerSpiffeId));
        SslContext context = context(tls);
        this.connectAddress =
                listen(connectPort, context, (pipeline, http2) -> ConnectPort.serve(pipeline, http2, tenants));
        ProxyPort proxy = new ProxyPort(tenants);
        this.proxyAddress = listen(proxyPort, context, (pipeline, http2) -> Requests.serve(pipeline, http2, proxy));
    }

    /** Listens on both ports, for the one client that {@code routerSpiffeId} names. */
    public static StandInWorker start(
            InetSocketAddress connectPort, InetSocketAddress proxyPort, MutualTls tls, String routerSpiffeId) {
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
                Runtime.getRuntime().availableProcessors(),
                new DefaultThreadFactory("stand-in-worker"),
                NioIoHandler.newFactory());
        try {
            return new StandInWorker(loops, connectPort, proxyPort, tls, routerSpiffeId);
        } catch (RuntimeException e) {
            stop(loops);
            throw e;
        }
    }

    public InetSocketAddress connectAddress() {
        return connectAddress;
    }

    public InetSocketAddress proxyAddress() {
        return proxyAddress;
    }

    /**
     * Lets real servers play the Actor. Hosting an Actor again leaves its requests and tunnels alone.
     *
     * @param ports the server behind each of the Actor's ports, or null to refuse it; called on an event loop
     */
    public void host(ActorName actor, IntFunction<@Nullable InetSocketAddress> ports) {
        tenants.host(actor, ports);
    }

    /** Plays the Actor itself, on every port: each request gets 200 and a line that names the Actor. */
    public void host(ActorName actor) {
        tenants.host(actor, null);
    }

    /** As a suspend does. Returns with the Actor's requests and tunnels reset; later ones get 421. */
    public void evict(ActorName actor) {
        tenants.evict(actor);
    }

    @Override
    public void close() {
        stop(loops);
    }

    private static void stop(EventLoopGroup loops) {
        loops.shutdownGracefully(0, SHUTDOWN_LIMIT_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private InetSocketAddress listen(InetSocketAddress address, SslContext tls, Admission.Service service) {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childHandler(Channels.initializer(channel ->
                        channel.pipeline().addLast(tls.newHandler(channel.alloc()), new Admission(router, service))))
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new UncheckedIOException(
                    "the stand-in worker cannot listen on " + address, new IOException(bound.cause()));
        }
        return (InetSocketAddress) bound.channel().localAddress();
    }

    private static SslContext context(MutualTls tls) {
        try {
            return tls.serverContext()
                    .applicationProtocolConfig(new ApplicationProtocolConfig(
                            ApplicationProtocolConfig.Protocol.ALPN,
                            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                            ApplicationProtocolNames.HTTP_2,
                            ApplicationProtocolNames.HTTP_1_1))
                    .build();
        } catch (SSLException e) {
            throw new UncheckedIOException("cannot set up TLS", e);
        }
    }
}
