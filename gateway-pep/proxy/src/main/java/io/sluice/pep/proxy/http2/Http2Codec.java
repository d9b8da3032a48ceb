package io.sluice.pep.proxy.http2;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.AbstractHttp2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2LocalFlowController;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListener;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;
import java.util.function.Consumer;

/** Netty's HTTP/2 engine, with the limits that the gateways set. */
final class Http2Codec extends Http2ConnectionHandler {
    /**
     * Honest clients reset a stream for every tunnel that they close, and Netty's own limit, 200 in 30 s, would end all
     * their other tunnels. A reset cancels the work behind its stream, so it buys a peer nothing.
     */
    private static final int MAX_RESETS_PER_SECOND = 50_000;

    private static final long WAIT_FOR_STREAMS = -1;

    private final Consumer<Http2Error> onPeerError;

    private Http2Codec(
            Http2ConnectionDecoder decoder,
            Http2ConnectionEncoder encoder,
            Http2Settings settings,
            Consumer<Http2Error> onPeerError) {
        super(decoder, encoder, settings);
        this.onPeerError = onPeerError;
    }

    static Http2Codec create(
            boolean server, Http2Settings settings, Http2EventAdapter events, Consumer<Http2Error> onPeerError) {
        Http2Connection connection = new DefaultHttp2Connection(server);
        // The connection's window refills by itself. Otherwise one stalled stream would use it up for all the others.
        connection
                .local()
                .flowController(new DefaultHttp2LocalFlowController(
                        connection, DefaultHttp2LocalFlowController.DEFAULT_WINDOW_UPDATE_RATIO, true));
        // RFC 9113 gave up on priorities, whose tree Netty would otherwise keep for every stream.
        connection
                .remote()
                .flowController(
                        new DefaultHttp2RemoteFlowController(connection, new UniformStreamByteDistributor(connection)));
        connection.addListener(events);
        return new Builder(onPeerError).build(connection, settings, events);
    }

    @Override
    public void onError(ChannelHandlerContext ctx, boolean outbound, Throwable cause) {
        Http2Exception error = Http2CodecUtil.getEmbeddedHttp2Exception(cause);
        // Frames that cross a reset on the wire are nobody's fault.
        if (!outbound && error != null && error.error() != Http2Error.STREAM_CLOSED) {
            onPeerError.accept(error.error());
        }
        super.onError(ctx, outbound, cause);
    }

    private static final class Builder extends AbstractHttp2ConnectionHandlerBuilder<Http2Codec, Builder> {
        private final Consumer<Http2Error> onPeerError;

        Builder(Consumer<Http2Error> onPeerError) {
            this.onPeerError = onPeerError;
        }

        Http2Codec build(Http2Connection connection, Http2Settings settings, Http2FrameListener frames) {
            connection(connection);
            initialSettings(settings);
            frameListener(frames);
            gracefulShutdownTimeoutMillis(WAIT_FOR_STREAMS);
            decoderEnforceMaxRstFramesPerWindow(MAX_RESETS_PER_SECOND, 1);
            encoderEnforceMaxRstFramesPerWindow(MAX_RESETS_PER_SECOND, 1);
            return build();
        }

        @Override
        protected Http2Codec build(
                Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
            return new Http2Codec(decoder, encoder, settings, onPeerError);
        }
    }
}
