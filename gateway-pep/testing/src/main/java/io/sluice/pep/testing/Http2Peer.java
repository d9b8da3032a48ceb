package io.sluice.pep.testing;

import static io.netty.handler.codec.http2.Http2CodecUtil.DEFAULT_WINDOW_SIZE;
import static io.netty.handler.codec.http2.Http2CodecUtil.SETTINGS_INITIAL_WINDOW_SIZE;
import static io.netty.handler.codec.http2.Http2CodecUtil.SETTINGS_MAX_CONCURRENT_STREAMS;
import static io.netty.handler.codec.http2.Http2FrameTypes.CONTINUATION;
import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.PING;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static io.netty.handler.codec.http2.Http2FrameTypes.SETTINGS;
import static io.netty.handler.codec.http2.Http2FrameTypes.WINDOW_UPDATE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2HeadersDecoder;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One end of an HTTP/2 connection over any {@link Wire}. It keeps to flow control, and otherwise sends whatever it is
 * told to, valid or not.
 *
 * <p>A thread of its own reads frames until the wire ends. This object's monitor guards its state and its streams', and
 * is never held while writing. Unless it is narrow, only streams limit what the other end may send: the
 * connection's window is 2 GiB.
 */
public final class Http2Peer {
    static final int STREAM_WINDOW = 256 * 1024;
    private static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    private static final int MAX_HEADER_BYTES = 1 << 20;

    /** A GOAWAY frame. */
    public record GoAway(int lastStream, Http2Error error) {}

    private final Wire wire;
    private final Object writing = new Object();
    private final Http2HeadersDecoder hpack = new DefaultHttp2HeadersDecoder(false, MAX_HEADER_BYTES);
    private final Map<Integer, Http2Stream> streams = new HashMap<>();
    private final Queue<Http2Stream> unaccepted = new ArrayDeque<>();
    private final Map<Character, Integer> settings = new HashMap<>();
    private int nextStream = 1;
    private long sendWindow = DEFAULT_WINDOW_SIZE;
    private int pongs;
    private @Nullable GoAway goAway;
    private @Nullable Exception ending;

    private Http2Peer(Wire wire, int maxStreams, boolean widensWindow) throws IOException {
        this.wire = wire;
        ByteBuffer ours = ByteBuffer.allocate(12)
                .putChar(SETTINGS_INITIAL_WINDOW_SIZE)
                .putInt(STREAM_WINDOW)
                .putChar(SETTINGS_MAX_CONCURRENT_STREAMS)
                .putInt(maxStreams);
        write(new Frame(SETTINGS, 0, 0, ours.flip()));
        if (widensWindow) {
            write(Frame.ofInts(WINDOW_UPDATE, 0, Integer.MAX_VALUE - DEFAULT_WINDOW_SIZE));
        }
    }

    public static Http2Peer client(Wire wire) throws IOException {
        return new Http2Peer(wire.send(PREFACE), 0, true).startReading();
    }

    public static Http2Peer server(Wire wire) throws IOException {
        return server(wire, Integer.MAX_VALUE);
    }

    public static Http2Peer server(Wire wire, int maxStreams) throws IOException {
        return server(wire, maxStreams, true);
    }

    /** A server whose window for the connection stays at the protocol's first 64 KiB, and is never refilled. */
    public static Http2Peer narrowServer(Wire wire) throws IOException {
        return server(wire, Integer.MAX_VALUE, false);
    }

    private static Http2Peer server(Wire wire, int maxStreams, boolean widensWindow) throws IOException {
        assertThat(wire.read(PREFACE.length())).isEqualTo(PREFACE);
        return new Http2Peer(wire, maxStreams, widensWindow).startReading();
    }

    /** The connection underneath. */
    public Wire wire() {
        return wire;
    }

    /** Sends a request's headers. */
    public Http2Stream open(List<String> fields, boolean endStream) throws IOException {
        synchronized (writing) {
            return newStream().sendHeaders(fields, endStream);
        }
    }

    /** The next stream that the other end opened, with its headers still unread. */
    public synchronized Http2Stream accept() throws IOException {
        await("a stream", () -> !unaccepted.isEmpty());
        return unaccepted.remove();
    }

    /** Returns once the other end has read all that was sent before, and so shows that the connection is alive. */
    public void ping() throws IOException {
        int before;
        synchronized (this) {
            before = pongs;
        }
        write(Frame.ofInts(PING, 0, 0, 0));
        await("the answer to a PING", () -> pongs > before);
    }

    public synchronized int maxStreams() throws IOException {
        await("a limit on streams", () -> settings.containsKey(SETTINGS_MAX_CONCURRENT_STREAMS));
        return requireNonNull(settings.get(SETTINGS_MAX_CONCURRENT_STREAMS));
    }

    public void goAway(int lastStream) throws IOException {
        write(Frame.ofInts(GO_AWAY, 0, lastStream, (int) Http2Error.NO_ERROR.code()));
    }

    public synchronized GoAway awaitGoAway() throws IOException {
        await("a GOAWAY", () -> goAway != null);
        return requireNonNull(goAway);
    }

    /** What ended the connection: an {@link EOFException} if it was closed cleanly. */
    public synchronized Exception awaitEnd() throws IOException {
        await("the end of the connection", () -> ending != null);
        return requireNonNull(ending);
    }

    synchronized void await(String what, BooleanSupplier condition) throws IOException {
        long deadline = System.nanoTime() + MILLISECONDS.toNanos(Wire.TIMEOUT_MILLIS);
        while (!condition.getAsBoolean()) {
            if (ending != null) {
                throw new SocketException("waiting for " + what + ": " + ending + ", after " + goAway);
            }
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw new SocketTimeoutException("waiting for " + what);
            }
            try {
                NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("waiting for " + what);
            }
        }
    }

    synchronized int initialWindow() {
        return settings.getOrDefault(SETTINGS_INITIAL_WINDOW_SIZE, DEFAULT_WINDOW_SIZE);
    }

    synchronized long sendWindow() {
        return sendWindow;
    }

    synchronized void spend(int bytes) {
        sendWindow -= bytes;
    }

    void write(Frame frame) throws IOException {
        synchronized (writing) {
            frame.write(wire.out());
        }
    }

    /** For a frame sent in the course of reading, which must go on to what arrived before the connection failed. */
    void writeIfOpen(Frame frame) {
        try {
            write(frame);
        } catch (IOException expected) {
            // The reading thread reports it.
        }
    }

    void writeHeaders(int stream, HeaderBlock headers) throws IOException {
        byte[] block = headers.encode();
        synchronized (writing) {
            for (int at = 0; at < block.length; at += Frame.MAX_PAYLOAD) {
                int length = Math.min(Frame.MAX_PAYLOAD, block.length - at);
                int flags = (at == 0 && headers.endsStream() ? Frame.END_STREAM : 0)
                        | (at + length == block.length ? Frame.END_HEADERS : 0);
                write(new Frame(at == 0 ? HEADERS : CONTINUATION, flags, stream, ByteBuffer.wrap(block, at, length)));
            }
        }
    }

    private synchronized Http2Stream newStream() {
        Http2Stream stream = new Http2Stream(this, nextStream);
        streams.put(nextStream, stream);
        nextStream += 2;
        return stream;
    }

    private Http2Peer startReading() {
        Thread reader = new Thread(this::readFrames, "http2-peer");
        reader.setDaemon(true);
        reader.start();
        return this;
    }

    private void readFrames() {
        DataInputStream in = new DataInputStream(wire.in());
        try {
            while (true) {
                Frame frame = Frame.read(in);
                if (frame.type() == HEADERS) {
                    onHeaders(frame.stream(), readBlock(frame, in));
                } else {
                    acknowledge(frame);
                    onFrame(frame);
                }
            }
        } catch (IOException | Http2Exception | RuntimeException e) {
            synchronized (this) {
                ending = e;
                notifyAll();
            }
            if (e instanceof EOFException) {
                hangUp();
            }
        }
    }

    /** As a real peer does, so that the other end need not wait for it. */
    private void hangUp() {
        try {
            wire.endOutput();
        } catch (IOException expected) {
            // The test has ended the connection already.
        }
    }

    private HeaderBlock readBlock(Frame first, DataInputStream in) throws IOException, Http2Exception {
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        block.write(first.content());
        for (Frame frame = first; !frame.has(Frame.END_HEADERS); ) {
            frame = Frame.read(in);
            block.write(frame.content());
        }
        List<String> fields = new ArrayList<>();
        hpack.decodeHeaders(first.stream(), Unpooled.wrappedBuffer(block.toByteArray()))
                .forEach(field -> fields.add(field.getKey() + ": " + field.getValue()));
        return new HeaderBlock(fields, first.has(Frame.END_STREAM));
    }

    private void acknowledge(Frame frame) {
        if (frame.type() == SETTINGS && !frame.has(Frame.ACK)) {
            writeIfOpen(new Frame(SETTINGS, Frame.ACK, 0, ByteBuffer.allocate(0)));
        } else if (frame.type() == PING && !frame.has(Frame.ACK)) {
            writeIfOpen(new Frame(PING, Frame.ACK, 0, frame.payload()));
        }
    }

    private synchronized void onHeaders(int id, HeaderBlock headers) {
        if (!streams.containsKey(id)) {
            streams.put(id, new Http2Stream(this, id));
            unaccepted.add(stream(id));
        }
        stream(id).onHeaders(headers);
        notifyAll();
    }

    private synchronized void onFrame(Frame frame) {
        ByteBuffer payload = frame.payload();
        switch (frame.type()) {
            case DATA -> stream(frame.stream()).onData(frame.content(), frame.has(Frame.END_STREAM));
            case RST_STREAM -> stream(frame.stream()).onReset(Http2Error.valueOf(payload.getInt()));
            case GO_AWAY -> goAway = new GoAway(payload.getInt(), Http2Error.valueOf(payload.getInt()));
            case PING -> pongs += frame.has(Frame.ACK) ? 1 : 0;
            case SETTINGS -> {
                while (payload.hasRemaining()) {
                    settings.put(payload.getChar(), payload.getInt());
                }
            }
            case WINDOW_UPDATE -> {
                if (frame.stream() == 0) {
                    sendWindow += payload.getInt();
                } else {
                    stream(frame.stream()).onWindowUpdate(payload.getInt());
                }
            }
            default -> {}
        }
        notifyAll();
    }

    private Http2Stream stream(int id) {
        return requireNonNull(streams.get(id), "a frame for a stream that was never opened");
    }
}
