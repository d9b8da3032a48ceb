package io.sluice.tls;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.HealthService;
import io.sluice.tls.grpc.Reply;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class GrpcChannelsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void aCallPassesOverAServerThatSaysNothingAndHealthFollowsReadiness() throws Exception {
        GrpcTransport transport = GrpcTransport.insecure();
        AtomicBoolean ready = new AtomicBoolean();
        try (ServerSocket mute = new ServerSocket(0, 1, LOOPBACK);
                HealthService health = new HealthService(AllowList.ANYONE)) {
            health.follow(ready::get);
            Server server = transport
                    .server(new InetSocketAddress(LOOPBACK, 0))
                    .addService(health)
                    .build()
                    .start();
            ManagedChannel channel = transport.channelToAny(List.of(at(mute.getLocalPort()), at(server.getPort())));
            try {
                Iterator<HealthCheckResponse> watch = HealthGrpc.newBlockingStub(channel)
                        .withDeadlineAfter(20, SECONDS)
                        .watch(HealthCheckRequest.getDefaultInstance());

                assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
                ready.set(true);
                assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.SERVING);
                ready.set(false);
                assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
            } finally {
                channel.shutdownNow();
                server.shutdownNow();
            }
        }
    }

    @Test
    void healthTakesOnlySmallRequestsAndSoManyCallsAtOnce() throws Exception {
        GrpcTransport transport = GrpcTransport.insecure();
        HealthCheckRequest plain = HealthCheckRequest.getDefaultInstance();
        HealthCheckRequest large =
                HealthCheckRequest.newBuilder().setService("x".repeat(2000)).build();
        try (HealthService health = new HealthService(AllowList.ANYONE)) {
            Server server = transport
                    .server(new InetSocketAddress(LOOPBACK, 0))
                    .directExecutor()
                    .addService(health)
                    .build()
                    .start();
            ManagedChannel channel = transport.channel(at(server.getPort())).build();
            try {
                var stub = HealthGrpc.newBlockingStub(channel).withDeadlineAfter(20, SECONDS);
                assertThatThrownBy(() -> stub.watch(large).next()).hasMessageContaining("at most 1024 bytes");

                // Each watch stays open, and each check has to give its place back.
                for (int i = 0; i < 64; i++) {
                    assertThat(stub.check(plain).getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
                    assertThat(stub.watch(plain).next().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
                }
                assertThatThrownBy(() -> stub.check(plain)).hasMessageContaining("at most 64 health calls");
            } finally {
                channel.shutdownNow();
                server.shutdownNow();
            }
        }
    }

    @Test
    void aCommandVerifiesItsServerAndSaysWhyItDoesNotTrustOne() throws Exception {
        CertificateAuthority ca = CertificateAuthority.create("ours");
        Credential credential = ca.issue(spec -> spec.host("localhost"));
        MutualTls trusting = MutualTls.of(credential, ca.credential().chain());
        MutualTls doubting = MutualTls.of(
                credential, CertificateAuthority.create("theirs").credential().chain());
        Server server = GrpcTransport.secure(trusting)
                .server(new InetSocketAddress(LOOPBACK, 0))
                .build()
                .start();
        HostAndPort named = HostAndPort.fromParts("localhost", server.getPort());
        try {
            assertThat(answerToCommand(trusting, named)).startsWith("UNIMPLEMENTED");
            assertThat(answerToCommand(trusting, at(server.getPort()))).contains("No subject alternative name");
            assertThat(answerToCommand(doubting, named)).contains("unable to find valid certification path");
        } finally {
            server.shutdownNow();
        }
    }

    private static String answerToCommand(MutualTls tls, HostAndPort server) {
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        ManagedChannel channel =
                GrpcTransport.secure(tls).forCommand(loop).channel(server).build();
        try {
            var stub = HealthGrpc.newBlockingStub(channel).withDeadlineAfter(20, SECONDS);
            return Reply.describe(
                    Status.fromThrowable(catchThrowable(() -> stub.check(HealthCheckRequest.getDefaultInstance()))));
        } finally {
            channel.shutdownNow();
            var _ = loop.shutdownGracefully(0, 0, SECONDS);
        }
    }

    private static HostAndPort at(int port) {
        return HostAndPort.fromParts(LOOPBACK.getHostAddress(), port);
    }
}
