package io.sluice.tls.grpc;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.sluice.tls.MutualTls;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Starts gRPC servers and channels that agree on security and on keepalive. */
public final class GrpcTransport {
    // The least that gRPC lets a client ask for.
    private static final long PING_INTERVAL_SECONDS = 10;
    private static final long PING_TIMEOUT_SECONDS = 10;

    private final @Nullable MutualTls serving;
    private final @Nullable MutualTls calling;
    private final @Nullable EventLoopGroup commandLoops;

    private GrpcTransport(
            @Nullable MutualTls serving, @Nullable MutualTls calling, @Nullable EventLoopGroup commandLoops) {
        this.serving = serving;
        this.calling = calling;
        this.commandLoops = commandLoops;
    }

    public static GrpcTransport secure(MutualTls tls) {
        return secure(tls, tls);
    }

    /** For where servers' certificates and clients' come from different CAs, as in Substrate. */
    public static GrpcTransport secure(MutualTls serving, MutualTls calling) {
        return new GrpcTransport(serving, calling, null);
    }

    /** Plain text, with nobody identified. */
    public static GrpcTransport insecure() {
        return new GrpcTransport(null, null, null);
    }

    /** For a process that soon ends. Its channels run on these NIO loops, which it stops, and not on those that gRPC shares. */
    public GrpcTransport forCommand(EventLoopGroup nioLoops) {
        return new GrpcTransport(serving, calling, nioLoops);
    }

    public NettyServerBuilder server(InetSocketAddress address) {
        NettyServerBuilder server = NettyServerBuilder.forAddress(address)
                // By default a server answers pings this frequent with GOAWAY too_many_pings.
                .permitKeepAliveTime(PING_INTERVAL_SECONDS / 2, TimeUnit.SECONDS)
                .permitKeepAliveWithoutCalls(true)
                // Frees the streams of a client that vanished.
                .keepAliveTime(3 * PING_INTERVAL_SECONDS, TimeUnit.SECONDS)
                .keepAliveTimeout(2 * PING_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        return serving == null ? server : server.sslContext(build(GrpcSslContexts.configure(serving.serverContext())));
    }

    public NettyChannelBuilder channel(HostAndPort address) {
        NettyChannelBuilder channel = NettyChannelBuilder.forAddress(address.getHost(), address.getPort())
                .keepAliveTime(PING_INTERVAL_SECONDS, TimeUnit.SECONDS)
                .keepAliveTimeout(PING_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        if (commandLoops != null) {
            channel.eventLoopGroup(commandLoops).channelType(NioSocketChannel.class);
        }
        return calling == null ? channel.usePlaintext() : channel.sslContext(clientContext(calling));
    }

    /** A channel to whichever of these equal servers can be reached, tried in turn. */
    public ManagedChannel channelToAny(List<HostAndPort> addresses) {
        return new FirstReachable(
                addresses.stream().map(address -> channel(address).build()).toList());
    }

    private SslContext clientContext(MutualTls tls) {
        // A role takes the JDK's TLS, because with BoringSSL's a client can neither present nor verify an Ed25519 key.
        // A command ends before the JDK's ciphers are optimized, and until then they decrypt only 20 MB a second.
        return build(
                commandLoops == null
                        ? GrpcSslContexts.configure(tls.clientContext(), SslProvider.JDK)
                        : GrpcSslContexts.configure(tls.clientContext()));
    }

    private static SslContext build(SslContextBuilder builder) {
        try {
            return builder.build();
        } catch (SSLException e) {
            throw new UncheckedIOException("cannot set up TLS", e);
        }
    }
}
