package io.sluice.pep.proxy.listener;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.sluice.pep.proxy.tunnel.Draining;
import io.sluice.pep.proxy.tunnel.SocketTunnel;
import io.sluice.pep.proxy.tunnel.TlsHalfClose;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts connections, and hands over as tunnels those that complete a mutual TLS handshake. */
public final class TlsListener implements AutoCloseable {
    /** Told about each connection, on that connection's event loop. */
    public interface Acceptor {
        /**
         * The tunnel holds its input until a stage is attached. The verified chain has its leaf first.
         *
         * @return whether the connection now counts against a limit of the acceptor's; if not, it stays pending
         */
        boolean onConnection(Tunnel tunnel, List<X509Certificate> peerChain);

        void onHandshakeFailure(Throwable cause);

        /** The oldest pending connection was closed to make room for a new one. */
        void onCrowdedOut();

        /** Asked from any thread. Work can outlast its connection, as the end of an upload to a slow origin does. */
        boolean hasWorkLeft();
    }

    /**
     * What a connection may cost.
     *
     * @param pending how many connections may be in their handshake, or on their way to a refusal
     */
    public record Limits(Duration handshake, Duration idle, int pending) {}

    private static final Logger log = LoggerFactory.getLogger(TlsListener.class);

    private static final Duration DRAIN_INTERVAL = Duration.ofMillis(100);

    private final TcpListener server;
    private final Set<Channel> accepted;
    private final Acceptor acceptor;

    private TlsListener(TcpListener server, Set<Channel> accepted, Acceptor acceptor) {
        this.acceptor = acceptor;
        this.accepted = accepted;
        this.server = server;
    }

    /**
     * Listens before it returns.
     *
     * @throws UncheckedIOException if the address cannot be bound
     */
    public static TlsListener bind(
            InetSocketAddress address, EventLoopGroup loops, SslContext context, Limits limits, Acceptor acceptor) {
        Newcomers<Handshake> pending = new Newcomers<>(limits.pending());
        Set<Channel> accepted = ConcurrentHashMap.newKeySet();
        TcpListener server = TcpListener.bind(address, loops, socket -> {
            accepted.add(socket);
            socket.closeFuture().addListener(closed -> accepted.remove(socket));
            SslHandler tls = context.newHandler(socket.alloc());
            tls.setHandshakeTimeoutMillis(limits.handshake().toMillis());
            TlsHalfClose.install(socket, tls);
            new Handshake(socket, tls, limits.idle(), pending, acceptor).start();
        });
        return new TlsListener(server, accepted, acceptor);
    }

    public InetSocketAddress address() {
        return server.address();
    }

    public boolean isListening() {
        return server.isListening();
    }

    /** Stops accepting, asks each connection to close once its work is done, and waits for that up to {@code limit}. */
    public static void drain(List<TlsListener> listeners, Duration limit) {
        listeners.forEach(TlsListener::close);
        long deadline = System.nanoTime() + limit.toNanos();
        while (listeners.stream().anyMatch(TlsListener::isBusy) && System.nanoTime() - deadline < 0) {
            // Said again and again, for the stages that were not there to hear it the time before.
            for (TlsListener listener : listeners) {
                listener.accepted.forEach(socket -> socket.pipeline().fireUserEventTriggered(Draining.EVENT));
            }
            Uninterruptibles.sleepUninterruptibly(DRAIN_INTERVAL);
        }
    }

    private boolean isBusy() {
        return !accepted.isEmpty() || acceptor.hasWorkLeft();
    }

    /** Stops accepting. Connections already accepted carry on. */
    @Override
    public void close() {
        server.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
    private static final class Handshake extends ChannelInboundHandlerAdapter {
        private final SocketChannel socket;
        private final SslHandler tls;
        private final Duration idleLimit;
        private final Newcomers<Handshake> pending;
        private final Acceptor acceptor;
        private boolean crowdedOut;

        Handshake(
                SocketChannel socket,
                SslHandler tls,
                Duration idleLimit,
                Newcomers<Handshake> pending,
                Acceptor acceptor) {
            this.socket = socket;
            this.pending = pending;
            this.tls = tls;
            this.idleLimit = idleLimit;
            this.acceptor = acceptor;
        }

        void start() {
            socket.pipeline().addLast(this);
            Handshake oldest = pending.add(this);
            socket.closeFuture().addListener(closed -> pending.remove(this));
            if (oldest != null) {
                oldest.socket.eventLoop().execute(oldest::makeRoom);
            }
        }

        private void makeRoom() {
            if (socket.isOpen()) {
                crowdedOut = true;
                acceptor.onCrowdedOut();
                // Beneath TLS, which would wait for its close_notify to be sent.
                socket.pipeline().firstContext().close();
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext ctx, Object event) throws SSLPeerUnverifiedException {
            if (!(event instanceof SslHandshakeCompletionEvent handshake)) {
                return;
            }
            if (!handshake.isSuccess()) {
                if (!crowdedOut) {
                    acceptor.onHandshakeFailure(handshake.cause());
                }
                return;
            }
            List<X509Certificate> chain = Arrays.stream(
                            tls.engine().getSession().getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toList();
            Tunnel tunnel = new SocketTunnel(socket, idleLimit);
            ctx.pipeline().remove(this);
            if (acceptor.onConnection(tunnel, chain)) {
                pending.remove(this);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            log.debug("No TLS handshake with {}", ctx.channel().remoteAddress(), cause);
            ctx.close();
        }
    }
}
