package io.sluice.pep.proxy.listener;

import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.sluice.pep.proxy.http.Http2Messages;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http2.Http2Session;
import io.sluice.pep.proxy.http2.Stream;
import io.sluice.pep.proxy.http2.StreamTunnel;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.function.Consumer;

/** Serves a connection on which each HTTP/2 stream is a CONNECT. Confined to the connection's event loop. */
public final class Http2Connect implements Http2Session.Service {
    private static final int MAX_STREAMS = 256;

    private final Duration tunnelIdleLimit;
    private final Consumer<ConnectRequest> onRequest;
    private final Consumer<RefusedException> onMalformed;

    private Http2Connect(
            Duration tunnelIdleLimit, Consumer<ConnectRequest> onRequest, Consumer<RefusedException> onMalformed) {
        this.tunnelIdleLimit = tunnelIdleLimit;
        this.onRequest = onRequest;
        this.onMalformed = onMalformed;
    }

    /** Anything but a CONNECT is refused here. The connection closes after {@code unusedLimit} with no stream. */
    public static Http2Session serve(
            Tunnel connection,
            Duration unusedLimit,
            Duration tunnelIdleLimit,
            Consumer<ConnectRequest> onRequest,
            Consumer<RefusedException> onMalformed) {
        return Http2Session.serve(
                connection, MAX_STREAMS, unusedLimit, new Http2Connect(tunnelIdleLimit, onRequest, onMalformed));
    }

    @Override
    public void onRequest(Stream stream, Http2Headers headers, boolean end) {
        Tunnel tunnel = StreamTunnel.on(stream, end, tunnelIdleLimit);
        HttpRequest head = Http2Messages.toRequest(headers, end);
        try {
            onRequest.accept(new Request(stream, tunnel, ConnectTarget.port(head), head.headers()));
        } catch (RefusedException refusal) {
            onMalformed.accept(refusal);
            sendAndFinish(refusal, stream, tunnel);
        }
    }

    @Override
    public void onMalformed(String reason) {
        onMalformed.accept(new RefusedException(HttpResponseStatus.BAD_REQUEST, reason));
    }

    private static void sendAndFinish(RefusedException refusal, Stream stream, Tunnel tunnel) {
        FullHttpResponse response = refusal.toResponse();
        stream.write(Http2Messages.fromResponse(response), false);
        tunnel.write(response.content());
        tunnel.finish();
    }

    private record Request(Stream stream, Tunnel tunnel, int port, HttpHeaders headers) implements ConnectRequest {
        @Override
        public void accept() {
            stream.write(new DefaultHttp2Headers(false, 1).status(HttpResponseStatus.OK.codeAsText()), false);
            stream.flush();
        }

        @Override
        public void refuse(RefusedException refusal) {
            sendAndFinish(refusal, stream, tunnel);
        }
    }
}
