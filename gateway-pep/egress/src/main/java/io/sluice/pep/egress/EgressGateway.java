package io.sluice.pep.egress;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import io.sluice.pep.client.PolicySource;
import io.sluice.pep.proxy.listener.TlsListener;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.pep.proxy.tunnel.Transport;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * A CONNECT proxy that lets each Actor reach what its policy allows, for as long as it does.
 *
 * <p>A tunnel goes through {@link Admitter}, then {@link FirstBytes}, then {@link ClientHelloCheck} or {@link
 * RequestCheck}. It and its origin connections share one event loop, so no lock guards any of them.
 */
public final class EgressGateway implements AutoCloseable {

    private final EventLoopGroup loops;
    private final TlsListener listener;
    private final OwnAddresses ownAddresses;

    private EgressGateway(EventLoopGroup loops, TlsListener listener, OwnAddresses ownAddresses) {
        this.ownAddresses = ownAddresses;
        this.loops = loops;
        this.listener = listener;
    }

    /**
     * Listens before it returns. The caller keeps ownership of {@code policies}.
     *
     * @throws UncheckedIOException if the address cannot be bound, or the TLS settings cannot be used
     */
    public static EgressGateway start(EgressConfig config, PolicySource policies, MeterRegistry registry) {
        SslContext context = Alpn.context(config.tls().busyServerContext(), Alpn.HTTP2_FIRST);
        EgressTimeouts timeouts = config.timeouts();
        TlsListener.Limits limits = new TlsListener.Limits(
                timeouts.handshake(), timeouts.idle(), config.limits().handshakes());
        OwnAddresses ownAddresses = OwnAddresses.watch();
        EventLoopGroup loops = Transport.newEventLoops("sluice-egress");
        var _ = loops.terminationFuture().addListener(stopped -> ReferenceCountUtil.release(context));
        try {
            Admitter admitter = new Admitter(config, policies, config.newFacilities(ownAddresses, registry));
            return new EgressGateway(
                    loops, TlsListener.bind(config.listen(), loops, context, limits, admitter), ownAddresses);
        } catch (RuntimeException e) {
            Transport.stop(loops);
            ownAddresses.close();
            throw e;
        }
    }

    public InetSocketAddress address() {
        return listener.address();
    }

    /** Whether it is listening. Whether policies are current is for the {@link PolicySource} to say. */
    public boolean isReady() {
        return listener.isListening();
    }

    /**
     * Stops listening, and waits up to {@code limit} for tunnels to end. Idle HTTP tunnels are closed, and the others
     * once their requests are answered. All of them stay revocable meanwhile.
     */
    public void drain(Duration limit) {
        TlsListener.drain(List.of(listener), limit);
    }

    /** Stops listening, resets every tunnel and gives up their leases. */
    @Override
    public void close() {
        listener.close();
        Transport.stop(loops);
        ownAddresses.close();
    }
}
