package io.sluice.pep.testing;

import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static io.netty.handler.codec.http2.Http2FrameTypes.WINDOW_UPDATE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http2.Http2Error;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A stream of an {@link Http2Peer}, whose monitor guards its state. Its window opens only as the test reads, so a
 * stream that is left unread stalls.
 */
public final class Http2Stream {
    private final Http2Peer peer;
    private final int id;
    private final Queue<HeaderBlock> blocks = new ArrayDeque<>();
    private final Queue<ByteBuffer> data = new ArrayDeque<>();
    private long sendCredit;
    private int receiveWindow = Http2Peer.STREAM_WINDOW;
    private int consumed;
    private boolean ended;
    private @Nullable Http2Error reset;
    private @Nullable Wire wire;

    Http2Stream(Http2Peer peer, int id) {
        this.peer = peer;
        this.id = id;
    }

    public Http2Peer peer() {
        return peer;
    }

    public int id() {
        return id;
    }

    /** The stream's DATA as a connection: END_STREAM is its half-close, and RST_STREAM its reset. */
    public Wire wire() throws IOException {
        synchronized (peer) {
            if (wire == null) {
                StreamSocket socket = new StreamSocket(this);
                wire = new Wire(socket, socket);
            }
            return wire;
        }
    }

    public Http2Stream sendHeaders(List<String> fields, boolean endStream) throws IOException {
        peer.writeHeaders(id, new HeaderBlock(fields, endStream));
        return this;
    }

    public Http2Stream send(String text) throws IOException {
        wire().send(text);
        return this;
    }

    public void end() throws IOException {
        peer.write(new Frame(DATA, Frame.END_STREAM, id, ByteBuffer.allocate(0)));
    }

    public void reset(Http2Error error) throws IOException {
        peer.write(Frame.ofInts(RST_STREAM, id, (int) error.code()));
    }

    /** Unlike a reset, this does not mind if the connection has gone first. */
    void close() {
        peer.writeIfOpen(Frame.ofInts(RST_STREAM, id, (int) Http2Error.CANCEL.code()));
    }

    /** The next block, be it interim headers, final ones or trailers. */
    public HeaderBlock readHeaders() throws IOException {
        synchronized (peer) {
            peer.await("headers", () -> !blocks.isEmpty() || reset != null);
            if (blocks.isEmpty()) {
                throw wasReset();
            }
            return blocks.remove();
        }
    }

    /** Reads up to END_STREAM, and leaves any trailers unread. */
    public String readBody() throws IOException {
        return new String(wire().in().readAllBytes(), ISO_8859_1);
    }

    public Http2Error awaitReset() throws IOException {
        synchronized (peer) {
            peer.await("RST_STREAM", () -> reset != null);
            return requireNonNull(reset);
        }
    }

    /** How much the stream's own window lets it send now. */
    public int sendWindow() {
        synchronized (peer) {
            return Math.toIntExact(peer.initialWindow() + sendCredit);
        }
    }

    int read(byte[] into, int offset, int length) throws IOException {
        int count;
        int credit = 0;
        synchronized (peer) {
            peer.await("data", () -> !data.isEmpty() || ended || reset != null);
            ByteBuffer next = data.peek();
            if (next == null) {
                if (ended) {
                    return -1;
                }
                throw wasReset();
            }
            count = Math.min(length, next.remaining());
            if (!next.get(into, offset, count).hasRemaining()) {
                data.remove();
            }
            consumed += count;
            if (consumed >= Http2Peer.STREAM_WINDOW / 2 && !ended && reset == null) {
                credit = consumed;
                receiveWindow += credit;
                consumed = 0;
            }
        }
        if (credit > 0) {
            peer.writeIfOpen(Frame.ofInts(WINDOW_UPDATE, id, credit));
        }
        return count;
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = reserve(Math.min(Frame.MAX_PAYLOAD, length - done));
            peer.write(new Frame(DATA, 0, id, ByteBuffer.wrap(bytes, offset + done, count)));
            done += count;
        }
    }

    void onHeaders(HeaderBlock block) {
        blocks.add(block);
        ended |= block.endsStream();
    }

    void onData(byte[] bytes, boolean endStream) {
        receiveWindow -= bytes.length;
        if (receiveWindow < 0 || ended) {
            throw new IllegalStateException("DATA beyond the window or the end of stream " + id);
        }
        if (bytes.length > 0) {
            data.add(ByteBuffer.wrap(bytes));
        }
        ended = endStream;
    }

    /** Frames that were in flight can draw further resets, which say nothing about the first. */
    void onReset(Http2Error error) {
        if (reset == null) {
            reset = error;
        }
    }

    void onWindowUpdate(int bytes) {
        sendCredit += bytes;
    }

    private int reserve(int wanted) throws IOException {
        synchronized (peer) {
            peer.await("a window", () -> reset != null || (sendWindow() > 0 && peer.sendWindow() > 0));
            if (reset != null) {
                throw wasReset();
            }
            int count = (int) Math.min(Math.min(wanted, sendWindow()), peer.sendWindow());
            sendCredit -= count;
            peer.spend(count);
            return count;
        }
    }

    private SocketException wasReset() {
        return new SocketException("stream " + id + " was reset with " + reset);
    }
}
