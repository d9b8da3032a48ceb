package io.sluice.pep.proxy.tunnel;

import com.google.common.base.Throwables;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A tunnel that is a whole TCP connection, with TLS if its pipeline has a {@link TlsHalfClose}. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
public final class SocketTunnel extends Tunnel {
    private static final int RESET_ON_CLOSE = 0;
    private static final int SEND_REST_ON_CLOSE = -1;

    private final SocketChannel socket;
    private final @Nullable TlsHalfClose tls;

    public SocketTunnel(SocketChannel socket, Duration idleLimit) {
        super(socket, idleLimit);
        this.socket = socket;
        this.tls = socket.pipeline().get(TlsHalfClose.class);
        socket.config().setAllowHalfClosure(true).setKeepAlive(true);
        // Netty would otherwise answer a failed write by closing, with the peer's reply unread.
        socket.config().setAutoClose(false);
        // Set from the start, so that the peer sees a reset even if this process is killed.
        socket.config().setOption(ChannelOption.SO_LINGER, RESET_ON_CLOSE);
    }

    @Override
    protected Future<?> sendEndOfOutput() {
        return tls == null ? Transport.sendFin(socket) : tls.sendCloseNotify();
    }

    @Override
    protected void closeCleanly() {
        socket.config().setOption(ChannelOption.SO_LINGER, SEND_REST_ON_CLOSE);
        closeBeneathTls();
    }

    @Override
    protected void abort() {
        closeBeneathTls();
    }

    /**
     * Linux reports a reset once, so after a write has taken the report, reads end as if at a FIN. It reports EPIPE if
     * a real FIN came first. Java gives only the error's text, and a translated one errs towards a reset.
     */
    @Override
    protected boolean leavesInputIntact(Throwable writeFailure) {
        String message = Throwables.getRootCause(writeFailure).getMessage();
        return message != null && message.contains("Broken pipe");
    }

    /** Netty's TLS handler would answer a close by flushing and sending close_notify. */
    private void closeBeneathTls() {
        socket.pipeline().firstContext().close();
    }
}
