package io.sluice.pep.proxy.http;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http2.Http2Headers;
import io.sluice.pep.proxy.http2.Http2Session;
import io.sluice.pep.proxy.http2.Stream;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An HTTP/2 connection to an origin. */
final class Http2Origin extends OriginConnection {
    private final Http2Session session;
    private final HttpScheme scheme;
    private int reserved;
    private int busy;
    private boolean reused;

    Http2Origin(Tunnel tunnel, HttpScheme scheme) {
        super(tunnel);
        this.scheme = scheme;
        this.session = Http2Session.connect(tunnel);
    }

    @Override
    public boolean isBusy() {
        return busy > 0;
    }

    @Override
    boolean isMultiplexed() {
        return true;
    }

    @Override
    boolean hasRoom() {
        return session.hasRoomFor(reserved + 1);
    }

    @Override
    OriginStream newStream() {
        reserved++;
        busy++;
        return new Request();
    }

    @Override
    void closeIdle() {
        session.close();
    }

    private final class Request implements OriginStream, Stream.Listener {
        private final boolean onReusedConnection = reused;
        private OriginStream.@Nullable Listener listener;
        private @Nullable Stream stream;
        private boolean begun;
        private boolean over;
        private boolean answered;
        private boolean inBody;

        @Override
        public void begin(HttpRequest head, OriginStream.Listener next) {
            listener = next;
            begun = true;
            reserved--;
            stream = session.open(Http2Messages.fromRequest(head, scheme), !Http1Syntax.hasBody(head), this);
            if (stream == null) {
                lose(Loss.UNSENT);
            } else {
                stream.resume();
            }
        }

        @Override
        public void write(HttpContent part) {
            if (stream == null) {
                part.release();
            } else {
                Http2Messages.write(part, stream);
            }
        }

        @Override
        public void flush() {
            if (stream != null) {
                stream.flush();
            }
        }

        @Override
        public boolean isWritable() {
            return stream == null || stream.isWritable();
        }

        /** HTTP/2 has no word for this: the request has ended its stream already. */
        @Override
        public void endOutput() {}

        @Override
        public void pause() {
            if (stream != null) {
                stream.pause();
            }
        }

        @Override
        public void resume() {
            if (stream != null) {
                stream.resume();
            }
        }

        @Override
        public void abandon() {
            if (over) {
                return;
            }
            over = true;
            if (!begun) {
                reserved--;
            }
            if (stream != null) {
                stream.cancelUnlessEnded();
                stream = null;
            }
            if (--busy > 0) {
                return;
            }
            if (session.takesStreams()) {
                becameIdle();
            } else {
                closeIdle();
            }
        }

        @Override
        public void onHeaders(Http2Headers headers, boolean end) {
            answered = true;
            reused = true;
            HttpObject part = inBody ? Http2Messages.toTrailers(headers) : Http2Messages.toResponse(headers, end);
            if (part == null || part.decoderResult().isFailure()) {
                lose(Loss.MALFORMED);
                return;
            }
            inBody |= part instanceof HttpResponse head && !Http1Syntax.isInterim(head);
            deliver(part, end);
        }

        @Override
        public void onData(ByteBuf data, boolean end) {
            if (inBody) {
                deliver(Http2Messages.toPart(data, end), end);
            } else {
                data.release();
                lose(Loss.MALFORMED);
            }
        }

        @Override
        public void onReadComplete() {
            listener().onReadComplete();
        }

        @Override
        public void onWritable() {
            listener().onWritable();
        }

        @Override
        public void onBreak(Stream.Break how) {
            if (how == Stream.Break.AFTER_INPUT) {
                return;
            }
            if (answered) {
                lose(Loss.CUT_SHORT);
            } else if (how == Stream.Break.REFUSED) {
                lose(Loss.UNSENT);
            } else {
                lose(onReusedConnection && !session.takesStreams() ? Loss.STALE : Loss.UNANSWERED);
            }
        }

        private void deliver(HttpObject part, boolean end) {
            if (end) {
                abandon();
            }
            listener().onResponsePart(part);
        }

        private void lose(Loss loss) {
            if (!over) {
                abandon();
                listener().onLost(loss);
            }
        }

        private OriginStream.Listener listener() {
            return Objects.requireNonNull(listener);
        }
    }
}
