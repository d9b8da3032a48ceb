package io.sluice.pep.egress;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DatagramDnsResponse;
import io.netty.handler.codec.dns.DatagramDnsResponseEncoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.handler.codec.dns.DnsSection;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A DNS server on loopback. Each A query takes the next prepared answer, which may not be cached, or gets NXDOMAIN. */
final class DnsStub implements AutoCloseable {
    final List<String> asked = new CopyOnWriteArrayList<>();

    private final Queue<List<String>> answers = new ConcurrentLinkedQueue<>();
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Channel socket = new Bootstrap()
            .group(loop)
            .channel(NioDatagramChannel.class)
            .handler(new ChannelInitializer<>() {
                @Override
                protected void initChannel(Channel channel) {
                    channel.pipeline()
                            .addLast(new DatagramDnsQueryDecoder(), new DatagramDnsResponseEncoder(), new Responder());
                }
            })
            .bind(GatewayFixture.LOOPBACK, 0)
            .syncUninterruptibly()
            .channel();

    InetSocketAddress address() {
        return (InetSocketAddress) socket.localAddress();
    }

    void answerNext(String... addresses) {
        answers.add(List.of(addresses));
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private final class Responder extends SimpleChannelInboundHandler<DatagramDnsQuery> {
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A lost answer fails the test that waits for it.
        protected void channelRead0(ChannelHandlerContext ctx, DatagramDnsQuery query) {
            DnsRecord question = query.recordAt(DnsSection.QUESTION);
            DatagramDnsResponse response = new DatagramDnsResponse(query.recipient(), query.sender(), query.id())
                    .addRecord(DnsSection.QUESTION, question);
            if (question.type().equals(DnsRecordType.A)) {
                asked.add(question.name().toLowerCase(Locale.ROOT));
                answer(question.name(), response);
            }
            ctx.writeAndFlush(response);
        }

        private void answer(String name, DatagramDnsResponse response) {
            List<String> addresses = answers.poll();
            if (addresses == null) {
                response.setCode(DnsResponseCode.NXDOMAIN);
                return;
            }
            for (String address : addresses) {
                byte[] bytes = NetUtil.createByteArrayFromIpAddressString(address);
                response.addRecord(
                        DnsSection.ANSWER,
                        new DefaultDnsRawRecord(name, DnsRecordType.A, 0, Unpooled.wrappedBuffer(bytes)));
            }
        }
    }
}
