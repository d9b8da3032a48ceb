package io.sluice.pep.proxy.http2;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.sluice.pep.proxy.tunnel.Draining;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a stream as a channel, so that the handlers that serve a socket serve a stream too. Confined to the
 * stream's event loop.
 *
 * <p>Netty's own stream channels will not do: they close by themselves once both sides have ended, even if input is
 * still waiting for a slow reader, and cannot carry a second HTTP/2 connection.
 */
final class StreamChannel extends AbstractChannel implements Stream.Listener {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false);

    private final Stream stream;
    private final ChannelConfig config = new DefaultChannelConfig(this) {
        @Override
        protected void autoReadCleared() {
            stream.pause();
        }
    };
    private boolean open = true;
    private boolean closesCleanly;

    StreamChannel(Stream stream) {
        super(null);
        this.stream = stream;
    }

    /** Closes beneath any TLS, which would first send close_notify. */
    void closeNow(boolean cleanly) {
        closesCleanly = cleanly;
        unsafe().close(unsafe().voidPromise());
    }

    @Override
    public void onHeaders(Http2Headers headers, boolean end) {
        // RFC 9113, section 8.5: only data may follow a CONNECT.
        closeNow(false);
    }

    @Override
    public void onData(ByteBuf data, boolean end) {
        if (data.isReadable()) {
            pipeline().fireChannelRead(data);
        } else {
            data.release();
        }
        if (end) {
            pipeline().fireChannelReadComplete().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }

    @Override
    public void onReadComplete() {
        pipeline().fireChannelReadComplete();
    }

    @Override
    public void onWritable() {
        unsafe().flush();
    }

    @Override
    public void onBreak(Stream.Break how) {
        if (how == Stream.Break.AFTER_INPUT) {
            pipeline().fireExceptionCaught(new ClosedChannelException());
            unsafe().flush();
        } else {
            closeNow(false);
        }
    }

    @Override
    public void onDraining() {
        pipeline().fireUserEventTriggered(Draining.EVENT);
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    protected void doBeginRead() {
        if (config.isAutoRead()) {
            stream.resume();
        }
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer output) {
        while (open && (stream.isWritable() || !stream.isOpen()) && output.current() instanceof ByteBuf data) {
            stream.write(data.retain(), false);
            output.remove();
        }
        stream.flush();
    }

    @Override
    protected void doClose() {
        open = false;
        stream.reset(closesCleanly ? Http2Error.NO_ERROR : Http2Error.CANCEL);
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doBind(SocketAddress address) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return true;
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return null;
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return null;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                promise.setFailure(new UnsupportedOperationException());
            }
        };
    }
}
