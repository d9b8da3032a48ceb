package io.sluice.pep.proxy.http2;

import io.netty.buffer.Unpooled;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;

/** A tunnel that is one HTTP/2 stream: END_STREAM half-closes it, and a reset leaves the other streams alone. */
public final class StreamTunnel extends Tunnel {
    private final Stream stream;
    private final StreamChannel channel;

    private StreamTunnel(Stream stream, StreamChannel channel, Duration idleLimit) {
        super(channel, idleLimit);
        this.stream = stream;
        this.channel = channel;
    }

    /** {@code inputEnded} says whether the headers that opened the stream also ended it. */
    @SuppressWarnings("FutureReturnValueIgnored") // On its own loop, a channel registers at once.
    public static Tunnel on(Stream stream, boolean inputEnded, Duration idleLimit) {
        StreamChannel channel = new StreamChannel(stream);
        Tunnel tunnel = new StreamTunnel(stream, channel, idleLimit);
        stream.listen(channel);
        stream.eventLoop().register(channel);
        if (inputEnded) {
            channel.onData(Unpooled.EMPTY_BUFFER, true);
        }
        return tunnel;
    }

    @Override
    protected Future<?> sendEndOfOutput() {
        return stream.end();
    }

    @Override
    protected void closeCleanly() {
        channel.closeNow(true);
    }

    @Override
    protected void abort() {
        channel.closeNow(false);
    }

    /** A stream that breaks before its input has ended closes the channel, so it never seems to end. */
    @Override
    protected boolean leavesInputIntact(Throwable writeFailure) {
        return true;
    }
}
