package io.sluice.pep.proxy.http2;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2LocalFlowController;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/2 stream. Confined to its session's event loop.
 *
 * <p>While paused it holds its input and gives the peer no credit, so at most one window piles up. Input that arrived
 * whole is delivered even if the stream is reset afterwards, as a server may do once it has answered. Whoever stops
 * listening before the end must {@link #reset} it, to free what it holds.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the stream.
public final class Stream {
    /** How a stream came to close before both sides had ended it. */
    public enum Break {
        /** The peer says that it has not acted on the stream, and will not. */
        REFUSED,
        /** Input is incomplete. */
        CUT_SHORT,
        /** Output is lost, but input is whole and is still delivered. */
        AFTER_INPUT
    }

    public interface Listener {
        void onHeaders(Http2Headers headers, boolean end);

        /** The listener releases {@code data}. */
        void onData(ByteBuf data, boolean end);

        /** No more input is at hand, so this is the time to flush. */
        void onReadComplete();

        void onWritable();

        void onBreak(Break how);

        default void onDraining() {}
    }

    private static final int HIGH_WATER_BYTES = 64 * 1024;
    private static final int LOW_WATER_BYTES = 32 * 1024;

    /** What a queued frame costs besides its payload, so that tiny ones count too. */
    private static final int FRAME_OVERHEAD_BYTES = 128;

    /** A smaller slice is copied, since it would pin the whole buffer that it was read into while it waits. */
    private static final int MIN_UNCOPIED_BYTES = 8 * 1024;

    /** No window limits headers, and a server may send any number of interim responses. */
    private static final int MAX_HELD = 16;

    private final Http2Session session;
    private final Http2Stream raw;
    private final ReceiveWindow window = new ReceiveWindow();
    private final ArrayDeque<Object> held = new ArrayDeque<>(2);
    private @Nullable Listener listener;
    private @Nullable ChannelFuture lastWrite;
    private @Nullable Runnable afterClose;
    private int unsentBytes;
    private boolean backedUp;
    private boolean paused = true;
    private boolean delivering;
    private boolean awaitsReadComplete;
    private boolean inputEnded;
    private boolean outputEnded;
    private boolean closed;

    Stream(Http2Session session, Http2Stream raw) {
        this.session = session;
        this.raw = raw;
    }

    public EventLoop eventLoop() {
        return session.context().channel().eventLoop();
    }

    public void listen(Listener next) {
        listener = next;
    }

    public void whenClosed(Runnable action) {
        afterClose = action;
    }

    public boolean isOpen() {
        return !closed && session.isOpen();
    }

    /** Counts this stream's backlog alone. Netty's own answer is no for every stream once one has stalled. */
    public boolean isWritable() {
        return !backedUp;
    }

    public void write(Http2Headers headers, boolean end) {
        if (takesOutput()) {
            ChannelPromise sent = track(sizeOf(headers), end);
            session.codec().encoder().writeHeaders(session.context(), raw.id(), headers, 0, end, sent);
        }
    }

    public void write(ByteBuf data, boolean end) {
        if (takesOutput() && (end || data.isReadable())) {
            ChannelPromise sent = track(data.readableBytes() + FRAME_OVERHEAD_BYTES, end);
            session.codec().encoder().writeData(session.context(), raw.id(), data, 0, end, sent);
        } else {
            data.release();
        }
    }

    public void flush() {
        session.flush();
    }

    public void pause() {
        paused = true;
    }

    public void resume() {
        paused = false;
        if (delivering || held.isEmpty()) {
            return;
        }
        delivering = true;
        while (!paused && listener != null && !held.isEmpty()) {
            Object next = held.removeFirst();
            boolean end = inputEnded && held.isEmpty();
            if (next instanceof ByteBuf data) {
                giveCredit(data.readableBytes());
                listener.onData(data, end);
            } else {
                listener.onHeaders((Http2Headers) next, end);
            }
        }
        delivering = false;
        if (listener != null) {
            listener.onReadComplete();
        }
    }

    /** Stops listening after the end of output. Once that has been sent, a peer that is still sending is told to stop. */
    public void finish() {
        stopListening();
        if (!inputEnded && lastWrite != null) {
            lastWrite.addListener(sent -> reset(Http2Error.NO_ERROR));
        }
    }

    /** Stops listening, and resets the stream unless both sides have ended it, in which case it is closing by itself. */
    public void cancelUnlessEnded() {
        if (inputEnded && outputEnded && lastWrite != null && lastWrite.isDone()) {
            stopListening();
        } else {
            reset(Http2Error.CANCEL);
        }
    }

    /** Closes at once, dropping whatever is unsent. The listener hears nothing more. */
    public void reset(Http2Error error) {
        stopListening();
        if (isOpen()) {
            closed = true;
            session.codec()
                    .resetStream(
                            session.context(),
                            raw.id(),
                            error.code(),
                            session.context().newPromise());
            // Netty would wait until the reset had been sent, and go on sending queued data meanwhile.
            raw.close();
            session.flush();
        }
    }

    /** Ends output, and completes when that has been sent. */
    Future<?> end() {
        if (!takesOutput()) {
            return eventLoop().newFailedFuture(new ClosedChannelException());
        }
        write(Unpooled.EMPTY_BUFFER, true);
        flush();
        return Objects.requireNonNull(lastWrite);
    }

    void onOpenedByPeer(boolean end) {
        inputEnded = end;
    }

    void onHeaders(Http2Headers headers, boolean end) {
        inputEnded = end;
        if (listener == null) {
            return;
        }
        if (isFlowing()) {
            awaitReadComplete();
            listener.onHeaders(headers, end);
        } else if (held.size() < MAX_HELD) {
            held.addLast(headers);
        } else {
            Listener told = listener;
            reset(Http2Error.ENHANCE_YOUR_CALM);
            told.onBreak(Break.CUT_SHORT);
        }
    }

    /** Returns whether the peer gets its credit back now. */
    boolean onData(ByteBuf data, boolean end) {
        inputEnded = end;
        if (listener == null) {
            return true;
        }
        if (isFlowing()) {
            grow(end ? 0 : window.onTaken(data.readableBytes()));
            awaitReadComplete();
            listener.onData(data.readableBytes() < MIN_UNCOPIED_BYTES ? copyOf(data) : data.retain(), end);
            return true;
        }
        window.onStalled();
        if (held.peekLast() instanceof ByteBuf tail) {
            tail.writeBytes(data);
        } else {
            held.addLast(copyOf(data));
        }
        return false;
    }

    void onReadComplete() {
        awaitsReadComplete = false;
        if (listener != null) {
            listener.onReadComplete();
        }
    }

    void onDraining() {
        if (listener != null) {
            listener.onDraining();
        }
    }

    /** The codec has forgotten the stream, and dropped whatever it had yet to send. */
    void onRemoved() {
        window.release();
        if (afterClose != null) {
            afterClose.run();
        }
    }

    void onClosed(boolean refused) {
        if (closed) {
            return;
        }
        closed = true;
        Listener told = listener;
        if (told == null) {
            return;
        }
        if (!inputEnded) {
            stopListening();
            told.onBreak(refused ? Break.REFUSED : Break.CUT_SHORT);
        } else if (!outputEnded) {
            told.onBreak(Break.AFTER_INPUT);
        }
    }

    private ByteBuf copyOf(ByteBuf data) {
        return session.context().alloc().buffer(data.readableBytes()).writeBytes(data);
    }

    private static int sizeOf(Http2Headers headers) {
        int bytes = FRAME_OVERHEAD_BYTES;
        for (Map.Entry<CharSequence, CharSequence> header : headers) {
            bytes += header.getKey().length() + header.getValue().length();
        }
        return bytes;
    }

    private boolean isFlowing() {
        return !paused && held.isEmpty();
    }

    private boolean takesOutput() {
        return !outputEnded && isOpen() && !raw.isResetSent();
    }

    private void awaitReadComplete() {
        if (!awaitsReadComplete) {
            awaitsReadComplete = true;
            session.awaitReadComplete(this);
        }
    }

    private void stopListening() {
        listener = null;
        while (!held.isEmpty()) {
            ReferenceCountUtil.release(held.removeFirst());
        }
    }

    private ChannelPromise track(int bytes, boolean end) {
        outputEnded = end;
        unsentBytes += bytes;
        backedUp |= unsentBytes > HIGH_WATER_BYTES;
        ChannelPromise sent = session.context().newPromise();
        lastWrite = sent;
        return sent.addListener(done -> {
            unsentBytes -= bytes;
            if (backedUp && unsentBytes <= LOW_WATER_BYTES && done.isSuccess()) {
                backedUp = false;
                if (listener != null) {
                    listener.onWritable();
                }
            }
        });
    }

    private void giveCredit(int bytes) {
        try {
            if (isOpen() && flowControl().consumeBytes(raw, bytes)) {
                session.flush();
            }
        } catch (Http2Exception e) {
            session.codec().onError(session.context(), true, e);
        }
    }

    private void grow(int bytes) {
        try {
            if (bytes > 0) {
                flowControl().incrementWindowSize(raw, bytes);
            }
        } catch (Http2Exception e) {
            session.codec().onError(session.context(), true, e);
        }
    }

    private Http2LocalFlowController flowControl() {
        return session.codec().decoder().flowController();
    }
}
