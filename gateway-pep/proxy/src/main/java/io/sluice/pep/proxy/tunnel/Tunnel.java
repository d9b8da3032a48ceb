package io.sluice.pep.proxy.tunnel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A two-way stream of bytes whose directions end separately. Confined to its event loop.
 *
 * <p>One <em>stage</em> at a time reads it: a list of handlers, which see bytes and then a {@link
 * ChannelInputShutdownEvent}. Whatever a stage leaves unread goes to the next. If a stage passes the end of input on,
 * the tunnel {@linkplain #finish finishes}.
 *
 * <p>A tunnel closes cleanly once both directions have ended. Every other ending is a reset, so that a peer never takes
 * part of a stream for the whole.
 *
 * <p>A connection that fails may still hold the peer's last words, such as its reason for refusing an upload. The stage
 * gets those first. It then sees the end of input if the peer had ended its output, and a reset otherwise.
 *
 * <p>A subclass supplies a channel that carries {@link ByteBuf}s and fires that event, and the three ways to end it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
public abstract class Tunnel {
    /** How a tunnel came to close. */
    public enum Ending {
        /** All of the peer's input was taken. It may have gone without reading all of the output. */
        CLEAN,
        RESET,
        IDLE
    }

    private static final Logger log = LoggerFactory.getLogger(Tunnel.class);
    private static final String TAIL = "tunnel-tail";

    /** Closing with input unread makes the kernel send a reset, which can overtake the last reply. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final Channel channel;
    private final InputGate gate;
    private @Nullable Deadline deadline;
    private List<ChannelHandler> stage = List.of();
    private Ending ending = Ending.RESET;
    private boolean finishing;
    private boolean outputEnding;
    private boolean outputEnded;
    private boolean failed;
    private @Nullable Duration peerEndLimit;
    private @Nullable TlsHalfClose innerTls;

    /** Starts with input held. The tunnel is reset once no byte has moved either way for {@code idleLimit}. */
    protected Tunnel(Channel channel, Duration idleLimit) {
        this.channel = channel;
        this.gate = new InputGate(channel, this::closeIfBothEnded, this::reset);
        channel.pipeline()
                .addLast(new IdleStateHandler(0, 0, idleLimit.toNanos(), NANOSECONDS), gate)
                .addLast(TAIL, new Tail());
        channel.closeFuture().addListener(closed -> dropDeadline());
    }

    /** Tells the peer that nothing more will be written. Everything written before has been sent. */
    protected abstract Future<?> sendEndOfOutput();

    /** Closes after the end of output has been sent. */
    protected abstract void closeCleanly();

    /** Closes at once, dropping unsent bytes, in a way that the peer sees as an error. */
    protected abstract void abort();

    /** Whether, after a write has failed in this way, an end of input can only be one that the peer sent. */
    protected abstract boolean leavesInputIntact(Throwable writeFailure);

    public final EventLoop eventLoop() {
        return channel.eventLoop();
    }

    public final boolean isOpen() {
        return channel.isOpen();
    }

    /** False while the peer is behind. The stage sees {@code channelWritabilityChanged} when it catches up. */
    public final boolean isWritable() {
        return !failed && channel.isWritable();
    }

    /** Whether input has been read that the stage has yet to see. */
    public final boolean holdsInput() {
        return gate.holdsInput();
    }

    /**
     * Makes {@link #finish} keep the tunnel open until the peer ends its output, and reset it after {@code limit}. Once
     * a socket is closed, nothing can stop the kernel from sending what it still holds.
     */
    public final void awaitPeerOnFinish(Duration limit) {
        peerEndLimit = limit;
    }

    /** Whether the innermost TLS handshake chose HTTP/2. */
    public final boolean agreedOnHttp2() {
        TlsHalfClose tls = innerTls != null ? innerTls : channel.pipeline().get(TlsHalfClose.class);
        return tls != null && tls.agreedOnHttp2();
    }

    /**
     * Runs a TLS handshake in place of the current stage, starting from whatever that left unread. Later stages read
     * and write through it. The tunnel is reset if the handshake fails, outlasts {@code limit} or is cancelled.
     */
    public final Future<Tunnel> startTls(SslHandler tls, Duration limit) {
        detach();
        TlsHandshake handshake = new TlsHandshake(this);
        tls.setHandshakeTimeoutMillis(limit.toMillis());
        // In a task of its own, because a decoder that is still running gives up its bytes only when it returns.
        eventLoop().execute(() -> {
            if (!isOpen()) {
                ReferenceCountUtil.release(tls.engine());
                return;
            }
            ChannelHandlerContext beneath = channel.pipeline().context(IdleStateHandler.class);
            String gateName = channel.pipeline().context(gate).name();
            innerTls = new TlsHalfClose(channel, tls);
            attach(handshake);
            channel.pipeline().addBefore(gateName, null, tls).addBefore(gateName, null, innerTls);
            gate.reread(beneath);
        });
        return handshake.outcome();
    }

    /** Replaces the current stage, and lets input flow to the new one. */
    public final void attach(ChannelHandler... handlers) {
        detach();
        if (isOpen()) {
            stage = List.of(handlers);
            stage.forEach(handler -> channel.pipeline().addBefore(TAIL, null, handler));
            gate.resume();
        }
    }

    /** Removes the current stage and its deadline, and holds input for the next. */
    public final void detach() {
        if (failed) {
            reset();
        }
        gate.pause();
        dropDeadline();
        List<ChannelHandler> removed = stage;
        stage = List.of();
        // Last first, so that the bytes a decoder gives up on removal go straight to the tail.
        for (int i = removed.size() - 1; i >= 0 && isOpen(); i--) {
            channel.pipeline().remove(removed.get(i));
        }
    }

    /** A failed connection does not pause. All that is left of it is one receive buffer, and it has to be closed. */
    public final void pause() {
        if (!failed) {
            gate.pause();
        }
    }

    public final void resume() {
        gate.resume();
    }

    /** Writes through the stage's encoders. Sends only when the buffer is full; {@link #flush} sends the rest. */
    public final void write(Object message) {
        if (!takesOutput()) {
            ReferenceCountUtil.release(message);
            return;
        }
        channel.write(message, channel.voidPromise());
        if (!channel.isWritable()) {
            channel.flush();
        }
    }

    public final void flush() {
        if (takesOutput()) {
            channel.flush();
        }
    }

    /** Runs {@code action} unless the stage changes, the tunnel closes or the deadline is replaced first. */
    public final void setDeadline(Duration delay, Runnable action) {
        if (isOpen()) {
            deadline = deadline != null ? deadline : new Deadline(eventLoop());
            deadline.set(delay, action);
        }
    }

    public final void cancelDeadline() {
        if (deadline != null) {
            deadline.lift();
        }
    }

    /** Half-closes: sends what has been written and then the end of output. Input carries on. */
    public final void endOutput() {
        if (!takesOutput()) {
            return;
        }
        outputEnding = true;
        afterSending(channel.pipeline().context(gate).writeAndFlush(Unpooled.EMPTY_BUFFER), this::endTlsAndOutput);
    }

    /** Sends what has been written, ignores further input, and closes cleanly. */
    public final void finish() {
        if (finishing || !isOpen()) {
            return;
        }
        finishing = true;
        detach();
        gate.discard();
        if (outputEnded) {
            linger();
        } else {
            endOutput();
        }
    }

    /**
     * As {@link #finish}, but waits only briefly for the peer, whatever {@link #awaitPeerOnFinish} said. curl overlooks
     * the end of output on an HTTP/2 stream, and notices only when the stream closes.
     */
    public final void dismiss() {
        peerEndLimit = null;
        finish();
    }

    /** Asks the stage to take no new work, and to finish once what it has is done. */
    public final void drain() {
        channel.pipeline().fireUserEventTriggered(Draining.EVENT);
    }

    /** Closes at once. Nothing more is sent, and the peer sees an error. */
    public final void reset() {
        if (isOpen()) {
            abort();
        }
    }

    public final void onClosed(Consumer<Ending> listener) {
        channel.closeFuture().addListener(closed -> listener.accept(ending));
    }

    private void dropDeadline() {
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
    }

    private boolean takesOutput() {
        return !outputEnding && !failed && isOpen();
    }

    private void endTlsAndOutput() {
        Runnable endBeneath = () -> afterSending(sendEndOfOutput(), this::onOutputEnded);
        if (innerTls == null) {
            endBeneath.run();
        } else {
            afterSending(innerTls.sendCloseNotify(), endBeneath);
        }
    }

    private void afterSending(Future<?> write, Runnable next) {
        write.addListener(sent -> {
            if (!sent.isSuccess()) {
                onWriteFailure(sent.cause());
            } else if (isOpen()) {
                next.run();
            }
        });
    }

    private void onOutputEnded() {
        outputEnded = true;
        closeIfBothEnded();
        if (finishing) {
            linger();
        }
    }

    private void linger() {
        if (peerEndLimit == null) {
            setDeadline(LINGER, this::close);
        } else {
            setDeadline(peerEndLimit, this::resetAsIdle);
        }
    }

    private void resetAsIdle() {
        ending = Ending.IDLE;
        reset();
    }

    /** Only the first failure says anything about the peer. A null cause is one that Netty kept to itself. */
    private void onWriteFailure(@Nullable Throwable cause) {
        if (!failed) {
            if (cause == null || !leavesInputIntact(cause)) {
                gate.markCutShort();
            }
            takeLastWords();
        }
    }

    private void takeLastWords() {
        failed = true;
        if (stage.isEmpty()) {
            reset();
        } else if (gate.hasEnded()) {
            close();
        } else {
            gate.resume();
        }
    }

    private void closeIfBothEnded() {
        if ((outputEnded || failed) && gate.hasEnded()) {
            close();
        }
    }

    private void close() {
        if (isOpen()) {
            ending = Ending.CLEAN;
            if (failed) {
                abort();
            } else {
                closeCleanly();
            }
        }
    }

    /** Receives whatever the stage passes on. */
    private final class Tail extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            if (message instanceof ByteBuf) {
                gate.unread(message);
            } else {
                ReferenceCountUtil.release(message);
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                finish();
            } else if (event instanceof IdleStateEvent) {
                resetAsIdle();
            } else if (event instanceof ChannelOutputShutdownEvent && !outputEnding) {
                onWriteFailure(null);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            // Peers cause these at will, by resetting or by sending nonsense.
            log.debug("Failure on {}", channel, cause);
            if (cause instanceof ChannelOutputShutdownException || cause instanceof ClosedChannelException) {
                onWriteFailure(cause);
            } else if (cause instanceof IOException) {
                gate.onReadFailure();
                takeLastWords();
            } else {
                reset();
            }
        }
    }
}
