package io.sluice.pep.proxy.dial;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.net.HostAndPort;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.pep.proxy.http.Http1Syntax;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.io.IOException;
import java.time.Duration;

/** The stage that sends one HTTP/1.1 CONNECT and reads its answer. Confined to the tunnel's event loop. */
public final class ConnectClient extends SimpleChannelInboundHandler<FullHttpResponse> {
    private static final int MAX_REASON_BYTES = 8 * 1024;

    private final Tunnel tunnel;
    private final Promise<ConnectReply> reply;

    private ConnectClient(Tunnel tunnel) {
        this.tunnel = tunnel;
        this.reply = tunnel.eventLoop().newPromise();
    }

    /**
     * After an acceptance, the tunnel holds what follows for its next stage. After a refusal it is finished. If no answer
     * comes within {@code limit}, or the future fails otherwise or is cancelled, it is reset.
     */
    public static Future<ConnectReply> send(Tunnel tunnel, HostAndPort target, HttpHeaders extra, Duration limit) {
        ConnectClient client = new ConnectClient(tunnel);
        client.reply.addListener(outcome -> {
            if (!outcome.isSuccess()) {
                tunnel.reset();
            }
        });
        tunnel.onClosed(ending -> client.fail("it closed the connection"));
        tunnel.attach(new HttpRequestEncoder(), new Decoder(), new HttpObjectAggregator(MAX_REASON_BYTES), client);
        tunnel.setDeadline(limit, () -> client.fail("it was silent for " + limit.toMillis() + " ms"));

        HttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.CONNECT, target.toString());
        request.headers().add(extra).set(HttpHeaderNames.HOST, target.toString());
        tunnel.write(request);
        tunnel.flush();
        return client.reply;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, FullHttpResponse response) {
        if (response.decoderResult().isFailure()) {
            fail("its answer is not HTTP/1.1");
            return;
        }
        if (response.status().codeClass() == HttpStatusClass.INFORMATIONAL) {
            return;
        }
        String reason = CharMatcher.javaIsoControl()
                .trimAndCollapseFrom(response.content().toString(UTF_8), ' ');
        ConnectReply answer = new ConnectReply(response.status(), response.headers(), reason);
        tunnel.detach();
        if (reply.trySuccess(answer) && !answer.isAccepted()) {
            tunnel.finish();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        reply.tryFailure(cause);
    }

    private void fail(String reason) {
        if (!reply.isDone()) {
            reply.tryFailure(new IOException(reason));
        }
    }

    /** What follows the head of an acceptance is the tunnel, whatever length the head gives. */
    private static final class Decoder extends HttpResponseDecoder {
        Decoder() {
            super(Http1Syntax.decoderConfig());
        }

        @Override
        protected boolean isContentAlwaysEmpty(HttpMessage head) {
            return ((HttpResponse) head).status().codeClass() == HttpStatusClass.SUCCESS
                    || super.isContentAlwaysEmpty(head);
        }
    }
}
