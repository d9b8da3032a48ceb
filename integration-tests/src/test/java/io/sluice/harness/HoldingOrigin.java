package io.sluice.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.HostAndPort;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.Ports;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Answers a request with the head of an endless response, and then says nothing, so that a tunnel stays open. */
public final class HoldingOrigin implements AutoCloseable {
    public static final String HOST = "held.sluice.test";

    private static final byte[] HEAD = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n".getBytes(US_ASCII);

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final int port;

    public HoldingOrigin() {
        InetSocketAddress bound = (InetSocketAddress) new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new Holder())
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel()
                .localAddress();
        port = bound.getPort();
    }

    public HostAndPort address() {
        return HostAndPort.fromParts(HOST, port);
    }

    /** Rules that allow this origin. */
    public List<EgressRule> rules() {
        return List.of(EgressRule.newBuilder()
                .setHttp(HttpRule.newBuilder()
                        .addHostnames(HOST)
                        .setPorts(Ports.newBuilder().addNumbers(port)))
                .build());
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }

    @Sharable
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write or close leaves nothing to do.
    private static final class Holder extends SimpleChannelInboundHandler<Object> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, Object request) {
            context.writeAndFlush(Unpooled.wrappedBuffer(HEAD));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable reset) {
            context.close();
        }
    }
}
