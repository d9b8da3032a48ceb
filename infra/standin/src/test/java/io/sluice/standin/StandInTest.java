package io.sluice.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.netty.handler.codec.http2.Http2Error;
import io.sluice.api.name.ActorName;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.NettyLeaks;
import io.sluice.pep.testing.Wire;
import io.sluice.proto.substrate.ObjectRef;
import io.sluice.proto.substrate.ResumeActorRequest;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.tls.AllowList;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NettyLeaks.class)
@Timeout(30)
class StandInTest {
    private static final String ROUTER = "spiffe://test/router";
    private static final ActorName ACTOR = new ActorName("team", "agent");
    private static final String TARGET = "ate-target-actor: team/agent\r\n";
    private static final String GET = "GET / HTTP/1.1\r\nhost: a\r\n";
    private static final String GREETING = "Hello from team/agent, a stand-in Actor\n";
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final CertificateAuthority CA = CertificateAuthority.create("test");
    private static final MutualTls ROUTER_TLS = tls(ROUTER);

    private final StandInWorker worker = StandInWorker.start(ANY_PORT, ANY_PORT, tls("spiffe://test/worker"), ROUTER);
    private final List<AutoCloseable> opened = new ArrayList<>(List.of(worker));

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    @Test
    void anEvictionResetsTunnelsAndMakesLaterOnesStale() throws IOException {
        worker.host(ACTOR);
        Wire tunnel = connect(TARGET + "\r\n" + GET);
        assertThat(tunnel.readMessage().status()).isEqualTo(200);
        assertThat(tunnel.readMessage().body()).isEqualTo(GREETING);
        worker.host(ACTOR);
        assertThat(tunnel.send(GET + "\r\n").readMessage().body()).isEqualTo(GREETING);

        worker.evict(ACTOR);

        tunnel.assertIsResetWithNothingSent();
        assertThat(connect(TARGET).readHead()).startsWith("HTTP/1.1 421").contains("x-ate-assignment-stale: true");
    }

    @Test
    void overHttp2EachTunnelIsAStreamThatEndsAlone() throws IOException {
        ServerSocket server = hostServer(8080);
        Http2Peer router = Http2Peer.client(dial(ROUTER_TLS, worker.connectAddress(), "h2"));
        List<String> connect = List.of(":method: CONNECT", ":authority: actor:8080", TARGET.strip());
        Http2Stream closed = router.open(connect, false);
        assertThat(closed.readHeaders().status()).isEqualTo(200);
        Wire actor = accept(server);
        Http2Stream cut = router.open(connect, false);
        assertThat(cut.readHeaders().status()).isEqualTo(200);
        closed.send("ping");
        assertThat(actor.read(4)).isEqualTo("ping");
        actor.send("pong").close();
        assertThat(closed.readBody()).isEqualTo("pong");

        worker.evict(ACTOR);

        assertThat(cut.awaitReset()).isEqualTo(Http2Error.CANCEL);
        assertThat(router.open(connect, false).readHeaders().fields())
                .contains(":status: 421", "x-ate-assignment-stale: true");
    }

    @Test
    void theBuiltInActorSpeaksH2cInATunnel() throws IOException {
        worker.host(ACTOR);
        Wire tunnel = connect(TARGET);
        tunnel.readHead();
        Http2Stream stream = Http2Peer.client(tunnel).open(request("GET"), true);
        assertThat(stream.readHeaders().status()).isEqualTo(200);
        assertThat(stream.readBody()).isEqualTo(GREETING);
    }

    @Test
    void onlyTheRouterIsServedAndItMustNameOneActor() throws IOException {
        worker.host(ACTOR);
        assertThat(connect("").readMessage().status()).isEqualTo(400);
        assertThat(connect(TARGET + TARGET).readMessage().status()).isEqualTo(400);
        assertThatThrownBy(() -> dial(tls("spiffe://test/other"), worker.proxyAddress(), "http/1.1")
                        .send(GET + TARGET + "\r\n")
                        .readHead())
                .isInstanceOf(IOException.class);
    }

    @Test
    void aTunnelReachesTheServerBehindItsPortOrGets502() throws IOException {
        ServerSocket server = hostServer(8080);
        assertThat(proxy().send(GET + TARGET + "\r\n").readMessage().status()).isEqualTo(502);
        Wire tunnel = connect(TARGET);
        assertThat(tunnel.readMessage().status()).isEqualTo(200);
        Wire actor = accept(server);
        tunnel.send("ping");
        assertThat(actor.read(4)).isEqualTo("ping");
        actor.send("pong").close();
        assertThat(tunnel.read(4)).isEqualTo("pong");
        tunnel.assertEnds();

        server.close();
        assertThat(connect(TARGET).readMessage().status()).isEqualTo(502);
    }

    @Test
    void theProxyPortStripsTheRoutingHeadersBothWaysAndCutsOnlyRequestsInFlight() throws IOException {
        ServerSocket server = hostServer(81);
        String request = GET + TARGET + "X-Ate-Target-Port: 81\r\n\r\n";
        Wire idle = proxy().send(request);
        Wire actor = accept(server);
        assertThat(actor.readHead()).doesNotContainIgnoringCase("ate-");
        actor.send("HTTP/1.1 421 No\r\nX-Ate-Assignment-Stale: true\r\ncontent-length: 2\r\n\r\nhi");
        Wire.Message forged = idle.readMessage();
        assertThat(forged.head()).doesNotContainIgnoringCase("stale");
        assertThat(forged.body()).isEqualTo("hi");
        Wire busy = proxy().send(request);
        accept(server).readHead();

        worker.evict(ACTOR);

        busy.assertIsResetWithNothingSent();
        assertThat(idle.send(request).readHead()).startsWith("HTTP/1.1 421").contains("x-ate-assignment-stale: true");
    }

    @Test
    void theProxyPortRelaysAWebSocket() throws IOException {
        ServerSocket server = hostServer(80);
        String upgrade = "connection: upgrade\r\nupgrade: websocket\r\n\r\n";
        Wire client = proxy().send(GET + TARGET + upgrade);
        Wire actor = accept(server);
        assertThat(actor.readHead()).endsWith(upgrade);
        actor.send("HTTP/1.1 101 Switching Protocols\r\n" + upgrade + "first");
        assertThat(client.readHead()).startsWith("HTTP/1.1 101").endsWith(upgrade);
        assertThat(client.read(5)).isEqualTo("first");
        client.send("second");
        assertThat(actor.read(6)).isEqualTo("second");

        worker.evict(ACTOR);

        client.assertIsReset();
    }

    @Test
    void theProxyPortStreamsGrpcOverH2cWithItsTrailers() throws IOException {
        ServerSocket server = hostServer(80);
        Http2Peer client = Http2Peer.client(dial(ROUTER_TLS, worker.proxyAddress(), "h2"));
        Http2Stream call = client.open(request("POST", "content-type: application/grpc", "te: trailers"), false);
        Http2Stream served = Http2Peer.server(accept(server)).accept();
        assertThat(served.readHeaders().fields()).contains("te: trailers").noneMatch(field -> field.contains("ate-"));
        served.sendHeaders(List.of(":status: 200"), false).send("early");
        assertThat(call.readHeaders().status()).isEqualTo(200);
        call.send("question").end();
        assertThat(served.readBody()).isEqualTo("question");
        served.sendHeaders(List.of("grpc-status: 0"), true);
        assertThat(call.readBody()).isEqualTo("early");
        assertThat(call.readHeaders().fields()).containsExactly("grpc-status: 0");

        Http2Stream plain = client.open(request("GET"), true);
        assertThat(accept(server).readHead()).startsWith("GET / HTTP/1.1").doesNotContain("x-http2");
        worker.evict(ACTOR);
        assertThat(plain.awaitReset()).isEqualTo(Http2Error.CANCEL);
    }

    @Test
    void theControlPlaneCountsCallsAndPassesOnTheirStatus() {
        ResumeActorResponse resumed =
                ResumeActorResponse.newBuilder().setResumed(true).build();
        StandInControl control = StandInControl.start(
                ANY_PORT,
                GrpcTransport.insecure(),
                AllowList.ANYONE,
                actor -> actor.equals(ACTOR)
                        ? CompletableFuture.completedFuture(resumed)
                        : CompletableFuture.failedFuture(Status.NOT_FOUND.asRuntimeException()));
        opened.add(control);
        ManagedChannel channel = GrpcTransport.insecure()
                .channel(HostAndPort.fromParts("127.0.0.1", control.address().getPort()))
                .build();
        opened.add(channel::shutdownNow);

        assertThat(resume(channel, "agent")).isEqualTo(resumed);
        assertThatThrownBy(() -> resume(channel, "nobody")).hasMessage("NOT_FOUND");
        assertThatThrownBy(() -> resume(channel, "")).hasMessageStartingWith("INVALID_ARGUMENT");
        assertThat(control.calls()).isEqualTo(3);
    }

    private static ResumeActorResponse resume(ManagedChannel channel, String name) {
        ResumeActorRequest request = ResumeActorRequest.newBuilder()
                .setActor(ObjectRef.newBuilder().setAtespace("team").setName(name))
                .build();
        return ClientCalls.blockingUnaryCall(channel, StandInControl.RESUME_ACTOR, CallOptions.DEFAULT, request);
    }

    private static List<String> request(String method, String... more) {
        List<String> fields = new ArrayList<>(
                List.of(":method: " + method, ":scheme: https", ":authority: a", ":path: /", TARGET.strip()));
        fields.addAll(List.of(more));
        return fields;
    }

    private ServerSocket hostServer(int actorPort) throws IOException {
        ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
        server.setSoTimeout(Wire.TIMEOUT_MILLIS);
        opened.add(server);
        InetSocketAddress address = (InetSocketAddress) server.getLocalSocketAddress();
        worker.host(ACTOR, port -> port == actorPort ? address : null);
        return server;
    }

    private Wire accept(ServerSocket server) throws IOException {
        Socket socket = server.accept();
        opened.add(socket);
        return new Wire(socket, socket);
    }

    private Wire connect(String headers) throws IOException {
        return dial(ROUTER_TLS, worker.connectAddress(), "http/1.1")
                .send("CONNECT actor:8080 HTTP/1.1\r\n" + headers + "\r\n");
    }

    private Wire proxy() throws IOException {
        return dial(ROUTER_TLS, worker.proxyAddress(), "http/1.1");
    }

    private Wire dial(MutualTls client, InetSocketAddress address, String protocol) throws IOException {
        Socket tcp = new Socket(address.getAddress(), address.getPort());
        opened.add(tcp);
        Wire plain = new Wire(tcp, tcp);
        SSLSocket tls = plain.layerTls(client.jdkContext(), "localhost");
        tls.setUseClientMode(true);
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {protocol});
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        return plain.through(tls);
    }

    private static MutualTls tls(String spiffeId) {
        return MutualTls.of(
                CA.issueService(spiffeId, List.of("localhost"), Duration.ofHours(1)),
                List.of(CA.credential().leaf()));
    }
}
