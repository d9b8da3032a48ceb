package io.sluice.pep.proxy.http2;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.sluice.pep.proxy.tunnel.Draining;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The stage that speaks HTTP/2 on a tunnel, as a server or as a client. Confined to the tunnel's event loop.
 *
 * <p>It never pauses the tunnel. Each {@link Stream} holds its own peer back through its window.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The codec closes the connection when a write fails.
public final class Http2Session {
    /** What a server does with the streams that its peer opens. */
    public interface Service {
        /** The stream is paused, and has no listener yet. */
        void onRequest(Stream stream, Http2Headers headers, boolean end);

        /** The peer broke the protocol, which has cost it a stream or the connection. */
        void onMalformed(String reason);
    }

    public static final int MAX_HEADER_BYTES = 64 * 1024;

    /** The least that RFC 9113 advises a server to allow, and so safe before its settings have come. */
    private static final int MAX_CLIENT_STREAMS = 100;

    /** Only a bound on bytes in flight, since the streams' windows bound memory. */
    private static final int CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;

    /** Flow control holds back data but not headers, which a peer that asks and never reads could pile up. */
    private static final int MAX_UNSENT_BYTES = 512 * 1024;

    private static final Duration LAST_STREAMS_WAIT = Duration.ofSeconds(1);

    private final Tunnel tunnel;
    private final int maxStreams;
    private final @Nullable Service service;
    private final @Nullable Duration idleLimit;
    private final Http2Codec codec;
    private final Http2Connection connection;
    private final Http2Connection.PropertyKey streamKey;
    private final Set<Stream> streams = new HashSet<>();
    private final List<Stream> justRead = new ArrayList<>();
    private final Floor floor = new Floor();
    private final Runnable flushTask = this::flushNow;
    private @Nullable ChannelHandlerContext codecContext;
    private boolean flushScheduled;
    private boolean shuttingDown;
    private boolean closing;
    private boolean ended;

    private Http2Session(Tunnel tunnel, int maxStreams, @Nullable Service service, @Nullable Duration idleLimit) {
        this.tunnel = tunnel;
        this.maxStreams = maxStreams;
        this.service = service;
        this.idleLimit = idleLimit;
        Http2Settings settings = new Http2Settings().maxHeaderListSize(MAX_HEADER_BYTES);
        this.codec = Http2Codec.create(
                service != null,
                service != null ? settings.maxConcurrentStreams(maxStreams) : settings.pushEnabled(false),
                new Events(),
                error -> {
                    if (service != null) {
                        // Only the code: the message can quote the peer's headers, or its request line.
                        service.onMalformed("not well-formed HTTP/2: " + error);
                    }
                });
        this.connection = codec.connection();
        this.streamKey = connection.newKey();
    }

    /** The session shuts down once it has had no stream for {@code idleLimit}. */
    public static Http2Session serve(Tunnel tunnel, int maxStreams, Duration idleLimit, Service service) {
        Http2Session session = new Http2Session(tunnel, maxStreams, service, idleLimit);
        // Netty would wait for the peer to acknowledge the limit.
        session.connection.remote().maxActiveStreams(maxStreams);
        return session.start();
    }

    public static Http2Session connect(Tunnel tunnel) {
        return new Http2Session(tunnel, MAX_CLIENT_STREAMS, null, null).start();
    }

    /** Whether a client can open this many more streams. */
    public boolean hasRoomFor(int more) {
        return takesStreams()
                && streams.size() + more
                        <= Math.min(maxStreams, connection.local().maxActiveStreams());
    }

    /** Whether a client can go on opening streams, as room allows. */
    public boolean takesStreams() {
        return isOpen() && !closing && !connection.goAwayReceived();
    }

    /** How much the peer's window for the whole connection lets its streams send now. */
    public int sendWindow() {
        return connection.remote().flowController().windowSize(connection.connectionStream());
    }

    /** Opens a client's stream, which is paused, or returns null if that is no longer possible. */
    public @Nullable Stream open(Http2Headers headers, boolean end, Stream.Listener listener) {
        if (!takesStreams()) {
            return null;
        }
        Stream stream;
        try {
            stream = adopt(connection.local().createStream(connection.local().incrementAndGetNextStreamId(), false));
        } catch (Http2Exception full) {
            return null;
        }
        stream.listen(listener);
        stream.write(headers, end);
        return stream;
    }

    /** A server asks its peer to open no more streams, and finishes the tunnel after the last one. */
    public void shutDown() {
        if (shuttingDown || !isOpen()) {
            return;
        }
        shuttingDown = true;
        // Streams already on their way are still served. The answer to the ping comes after the last of them.
        goAway(Integer.MAX_VALUE);
        codec.encoder().writePing(context(), false, 0, context().newPromise());
        flush();
        tunnel.eventLoop().schedule(this::close, LAST_STREAMS_WAIT.toNanos(), NANOSECONDS);
    }

    /** Takes no more streams, and finishes the tunnel after the last one. */
    public void close() {
        if (closing || !isOpen()) {
            return;
        }
        closing = true;
        goAway(connection.remote().lastStreamCreated());
        try {
            codec.close(context(), context().newPromise());
        } catch (Exception e) {
            tunnel.reset();
        }
    }

    boolean isOpen() {
        return !ended && tunnel.isOpen();
    }

    Http2Codec codec() {
        return codec;
    }

    ChannelHandlerContext context() {
        return Objects.requireNonNull(codecContext);
    }

    /** Waits for the end of the loop's turn, so that all the streams that it served share one system call. */
    void flush() {
        if (!flushScheduled && isOpen()) {
            flushScheduled = true;
            tunnel.eventLoop().execute(flushTask);
        }
    }

    void awaitReadComplete(Stream stream) {
        justRead.add(stream);
    }

    private void flushNow() {
        flushScheduled = false;
        if (isOpen()) {
            codec.flush(context());
        }
    }

    private Http2Session start() {
        tunnel.attach(floor, codec);
        if (tunnel.isOpen()) {
            codecContext = Objects.requireNonNull(floor.context).pipeline().context(codec);
            try {
                connection
                        .local()
                        .flowController()
                        .incrementWindowSize(connection.connectionStream(), CONNECTION_WINDOW_BYTES);
            } catch (Http2Exception e) {
                tunnel.reset();
            }
            flush();
            watchIdleness();
        }
        return this;
    }

    private void goAway(int lastStream) {
        codec.goAway(
                context(),
                lastStream,
                Http2Error.NO_ERROR.code(),
                Unpooled.EMPTY_BUFFER,
                context().newPromise());
    }

    private Stream adopt(Http2Stream raw) {
        Stream stream = new Stream(this, raw);
        raw.setProperty(streamKey, stream);
        streams.add(stream);
        return stream;
    }

    private void watchIdleness() {
        if (idleLimit != null && streams.isEmpty() && isOpen()) {
            tunnel.setDeadline(idleLimit, this::shutDown);
        }
    }

    private @Nullable Stream find(int id) {
        Http2Stream raw = connection.stream(id);
        return raw == null ? null : raw.getProperty(streamKey);
    }

    private final class Events extends Http2EventAdapter {
        @Override
        public void onHeadersRead(
                ChannelHandlerContext ctx,
                int id,
                Http2Headers headers,
                int dependency,
                short weight,
                boolean exclusive,
                int padding,
                boolean end) {
            Stream known = find(id);
            if (known != null) {
                known.onHeaders(headers, end);
            } else if (ctx.channel().bytesBeforeWritable() > MAX_UNSENT_BYTES) {
                tunnel.reset();
            } else if (service != null && isOpen()) {
                tunnel.cancelDeadline();
                Stream stream = adopt(connection.stream(id));
                stream.onOpenedByPeer(end);
                service.onRequest(stream, headers, end);
            }
        }

        @Override
        public int onDataRead(ChannelHandlerContext ctx, int id, ByteBuf data, int padding, boolean end) {
            int length = data.readableBytes();
            Stream stream = find(id);
            return stream == null || stream.onData(data, end) ? length + padding : padding;
        }

        @Override
        public void onRstStreamRead(ChannelHandlerContext ctx, int id, long code) {
            Stream stream = find(id);
            if (stream != null) {
                stream.onClosed(code == Http2Error.REFUSED_STREAM.code());
            }
        }

        @Override
        public void onPingAckRead(ChannelHandlerContext ctx, long data) {
            if (shuttingDown) {
                close();
            }
        }

        @Override
        public void onStreamClosed(Http2Stream raw) {
            Stream stream = raw.removeProperty(streamKey);
            if (stream != null) {
                streams.remove(stream);
                stream.onRemoved();
                stream.onClosed(service == null
                        && connection.goAwayReceived()
                        && raw.id() > connection.local().lastStreamKnownByPeer());
                watchIdleness();
            }
        }
    }

    /** Lies beneath the codec, and turns its way of closing into the tunnel's. */
    private final class Floor extends ChannelDuplexHandler {
        private @Nullable ChannelHandlerContext context;

        @Override
        public void handlerAdded(ChannelHandlerContext ctx) {
            context = ctx;
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            for (int i = 0; i < justRead.size(); i++) {
                justRead.get(i).onReadComplete();
            }
            justRead.clear();
            ctx.fireChannelReadComplete();
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                end(ctx);
            } else if (event instanceof Draining) {
                shutDown();
                List.copyOf(streams).forEach(Stream::onDraining);
            } else {
                ctx.fireUserEventTriggered(event);
            }
        }

        @Override
        public void close(ChannelHandlerContext ctx, ChannelPromise promise) {
            end(ctx);
            promise.trySuccess();
        }

        private void end(ChannelHandlerContext ctx) {
            if (!isOpen()) {
                return;
            }
            ended = true;
            // Later, because the codec may be part-way through a frame. Only this event makes it close its streams.
            tunnel.eventLoop().execute(() -> {
                if (tunnel.isOpen()) {
                    ctx.fireChannelInactive();
                    tunnel.finish();
                }
            });
        }
    }
}
