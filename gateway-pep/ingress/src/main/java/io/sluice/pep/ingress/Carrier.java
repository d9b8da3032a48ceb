package io.sluice.pep.ingress;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.pep.proxy.http.Allowance;
import io.sluice.pep.proxy.http.Http2Messages;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.http2.Http2Session;
import io.sluice.pep.proxy.http2.Stream;
import io.sluice.pep.proxy.http2.StreamTunnel;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/2 connection to a worker's CONNECT port, on which each stream is a tunnel to one Actor. Confined to its
 * event loop.
 *
 * <p>All tunnels draw on one flow-control window, which a worker refills only as Actors read. An Actor that stops
 * reading could thus stall its neighbours. So a request claims its whole size from the window before it begins, and
 * goes another way if that cannot be spared.
 */
final class Carrier {
    /** Half of a new connection's window. With less to spare, a new tunnel would be of little use. */
    private static final int MIN_SPARE_BYTES = 32 * 1024;

    private final Tunnel connection;
    private final EventLoop loop;
    private final Http2Session session;
    private final IngressTimeouts timeouts;
    private final Consumer<Carrier> onUnused;
    private int tunnels;
    private int claimedBytes;
    private boolean retired;

    /** {@code onUnused} is told each time that it is left with no tunnel. It closes if that lasts too long. */
    Carrier(Tunnel connection, IngressTimeouts timeouts, Consumer<Carrier> onUnused) {
        this.connection = connection;
        this.onUnused = onUnused;
        this.loop = connection.eventLoop();
        this.session = Http2Session.connect(connection);
        this.timeouts = timeouts;
    }

    boolean hasRoom() {
        return !retired && session.hasRoomFor(1) && spareBytes() >= MIN_SPARE_BYTES;
    }

    /** Fails with the worker's {@linkplain ActorPort#refusalFor refusal}, or an {@link IOException} if it gave none. */
    Future<OriginConnection> open(ActorPort target) {
        Connect connect = new Connect(target);
        Http2Headers headers = new DefaultHttp2Headers(false, 4)
                .method(HttpMethod.CONNECT.asciiName())
                .authority(target.authority().toString())
                .add(RoutingHeaders.ACTOR, target.actor().toString());
        Stream stream = session.open(headers, false, connect);
        if (stream == null) {
            retired = true;
            restIfUnused();
            return loop.newFailedFuture(new IOException("the connection takes no more streams"));
        }
        return connect.awaitAnswer(stream);
    }

    void reset() {
        connection.reset();
    }

    private int spareBytes() {
        return session.sendWindow() - claimedBytes;
    }

    private void onTunnelClosed() {
        if (--tunnels == 0) {
            // Later, because the codec may be part-way through a frame.
            loop.execute(this::restIfUnused);
        }
    }

    private void restIfUnused() {
        if (tunnels > 0) {
            return;
        }
        if (retired || !session.takesStreams()) {
            session.close();
        } else {
            connection.setDeadline(timeouts.nextRequest(), session::close);
            onUnused.accept(this);
        }
    }

    /** A CONNECT, until its answer. Only the worker can write that: all that an Actor sends comes as data. */
    private final class Connect implements Stream.Listener {
        private final ActorPort target;
        private final Promise<OriginConnection> outcome = loop.newPromise();
        private @Nullable Stream stream;

        Connect(ActorPort target) {
            this.target = target;
        }

        Future<OriginConnection> awaitAnswer(Stream opened) {
            stream = opened;
            tunnels++;
            connection.cancelDeadline();
            opened.whenClosed(Carrier.this::onTunnelClosed);
            Future<?> deadline =
                    loop.schedule(this::onSilence, timeouts.connect().toNanos(), NANOSECONDS);
            outcome.addListener(ended -> {
                deadline.cancel(false);
                if (!ended.isSuccess()) {
                    opened.reset(Http2Error.CANCEL);
                }
            });
            opened.resume();
            opened.flush();
            return outcome;
        }

        @Override
        public void onHeaders(Http2Headers headers, boolean end) {
            HttpResponse answer = Http2Messages.toResponse(headers, end);
            if (answer == null) {
                fail("its answer is not well-formed");
            } else if (answer.status().codeClass() == HttpStatusClass.SUCCESS) {
                Tunnel tunnel = StreamTunnel.on(Objects.requireNonNull(stream), end, timeouts.idle());
                if (!outcome.trySuccess(OriginConnection.onShared(tunnel, new Claim()))) {
                    // Netty can put off a cancellation's listeners, and a reset of the stream alone closes no tunnel.
                    tunnel.reset();
                }
            } else if (answer.status().codeClass() != HttpStatusClass.INFORMATIONAL) {
                outcome.tryFailure(target.refusalFor(answer.status(), answer.headers()));
            }
        }

        @Override
        public void onData(ByteBuf data, boolean end) {
            data.release();
            fail("it sent data before its answer");
        }

        @Override
        public void onReadComplete() {}

        @Override
        public void onWritable() {}

        @Override
        public void onBreak(Stream.Break how) {
            fail("it closed the stream");
        }

        /** The worker may have vanished, or only this Actor may be slow, so the other tunnels are left alone. */
        private void onSilence() {
            retired = true;
            fail("it was silent");
        }

        private void fail(String reason) {
            outcome.tryFailure(new IOException(reason));
        }
    }

    /** Held until the response has ended, so it errs on the safe side once the request has gone. */
    private final class Claim implements Allowance {
        private int held;

        @Override
        public boolean claim(int bytes) {
            int more = bytes - held;
            if (more > 0 && more > spareBytes()) {
                return false;
            }
            claimedBytes += more;
            held = bytes;
            return true;
        }
    }
}
