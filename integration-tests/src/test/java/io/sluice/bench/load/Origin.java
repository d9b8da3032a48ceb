package io.sluice.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslContext;

/** An HTTP/1.1 server that answers every request at once, with two bytes unless it asks for {@link #BULK}. */
@SuppressWarnings("FutureReturnValueIgnored") // The caller sees a failed write as a missing response.
public final class Origin extends SimpleChannelInboundHandler<HttpObject> {
    public static final String KEEP = "/keep";

    /** The origin closes the connection after this path, so that no proxy can pool it. */
    public static final String CLOSE = "/close";

    public static final String BULK = "/bulk";
    public static final int BULK_BYTES = 8_000_000;

    static final byte[] BODY = "ok".getBytes(US_ASCII);
    private static final ByteBuf BULK_BODY =
            Unpooled.unreleasableBuffer(Unpooled.directBuffer(BULK_BYTES).writeZero(BULK_BYTES));

    private Origin() {}

    /** Returns the port. */
    public static int cleartext(Sockets sockets) {
        return sockets.listen(Origin::serve);
    }

    /** Returns the port. */
    public static int overTls(Sockets sockets, SslContext tls) {
        return sockets.listen(socket -> serve(socket, tls));
    }

    public static void serve(Channel socket) {
        socket.pipeline().addLast(new HttpServerCodec(), new Origin());
    }

    public static void serve(Channel socket, SslContext tls) {
        socket.pipeline().addLast(tls.newHandler(socket.alloc()));
        serve(socket);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (message instanceof HttpRequest request) {
            boolean keep = !request.uri().equals(CLOSE);
            ByteBuf body = request.uri().equals(BULK) ? BULK_BODY.duplicate() : Unpooled.wrappedBuffer(BODY);
            FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body);
            HttpUtil.setContentLength(response, body.readableBytes());
            HttpUtil.setKeepAlive(response, keep);
            context.writeAndFlush(response)
                    .addListener(keep ? ChannelFutureListener.CLOSE_ON_FAILURE : ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable reset) {
        context.close();
    }
}
