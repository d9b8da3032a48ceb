package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.pep.testing.NettyLeaks;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A gateway between a test's Actor and a test's origin, both on loopback.
 *
 * <p>Every name resolves to {@link #PUBLIC}. The dialer only records the address that it is given, and connects to the
 * test's origin in its place, so that rules can name any host and port.
 */
@Timeout(40)
@ExtendWith(NettyLeaks.class)
abstract class GatewayFixture {
    static final InetAddress LOOPBACK = InetAddresses.forString("127.0.0.1");
    static final InetAddress PUBLIC = InetAddresses.forString("203.0.113.7");
    static final ActorIdentity ACTOR = ActorIdentity.parse("shop/agent/uid-1");
    static final Duration HOUR = Duration.ofHours(1);
    static final Duration BRIEF = Duration.ofMillis(200);
    static final CertificateAuthority CA = CertificateAuthority.create("test root");
    static final MutualTls GATEWAY_TLS =
            trustingCa(CA.issueService("spiffe://test/egress", List.of("localhost"), HOUR));
    static final SSLContext ACTOR_TLS = actingAs(ACTOR);
    static final SSLContext NEIGHBOUR_TLS = actingAs(ActorIdentity.parse("shop/other/uid-2"));
    static final String GET = "GET / HTTP/1.1\r\nHost: shop.test\r\n\r\n";
    static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    static final String MIXED = "https(*) , pass(pin.shop.test; all) , https(*.shop.test) , pass(*.cdn.test; 443)";

    /** Both ends of one tunnel. */
    record Ends(Wire actor, Wire origin) {}

    final FakePolicies policies = new FakePolicies();
    final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    final List<String> resolved = new CopyOnWriteArrayList<>();
    final List<InetSocketAddress> dialled = new CopyOnWriteArrayList<>();
    ServerSocket originListener;
    EgressConfig config;

    private final List<Wire> wires = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private EgressGateway gateway;

    @BeforeEach
    void prepare() throws IOException {
        originListener = new ServerSocket(0, 256, LOOPBACK);
        originListener.setSoTimeout(Wire.TIMEOUT_MILLIS);
        policies.grant("http(shop.test *.shop.test) , pass(shop.test; 443)");
        config = EgressConfig.of(new InetSocketAddress(LOOPBACK, 0), GATEWAY_TLS)
                // No limit may race a slow machine, except in the test of that limit.
                .withTimeouts(new EgressTimeouts(HOUR, HOUR, HOUR, HOUR, HOUR, HOUR))
                .withPooling(new Pooling(HOUR, HOUR, Duration.ZERO))
                .withDialer(this::dialTestOrigin)
                .withNameLookup((loop, name) -> {
                    resolved.add(name);
                    return loop.newSucceededFuture(List.of(PUBLIC));
                });
    }

    @AfterEach
    void stopAndCheckThatNothingIsHeld() throws IOException {
        if (gateway != null) {
            gateway.close();
        }
        for (Wire wire : wires) {
            wire.close();
        }
        originListener.close();
        threads.shutdownNow();
        assertThat(policies.held).as("leases still held").isEmpty();
    }

    /** Starts on first use, so that a test can change {@link #config} before. */
    synchronized EgressGateway gateway() {
        if (gateway == null) {
            gateway = EgressGateway.start(config, policies, meters);
        }
        return gateway;
    }

    Future<Tunnel> dialTestOrigin(EventLoop loop, InetSocketAddress address) {
        dialled.add(address);
        return new TcpDialer(HOUR, HOUR).dial(loop, (InetSocketAddress) originListener.getLocalSocketAddress());
    }

    /** A null {@code tls} stops at TCP. */
    Wire reachGateway(SSLContext tls) throws IOException {
        Socket tcp = new Socket(LOOPBACK, gateway().address().getPort());
        // Without autoClose, ending TLS output leaves the TCP connection open both ways.
        return opened(new Wire(
                tcp, tls == null ? tcp : tls.getSocketFactory().createSocket(tcp, "localhost", tcp.getPort(), false)));
    }

    Wire sendConnect(int port) throws IOException {
        return reachGateway(ACTOR_TLS).send(connectTo("192.0.2.1:" + port));
    }

    Wire openTunnel(int port) throws IOException {
        Wire actor = sendConnect(port);
        assertThat(actor.readMessage().status()).isEqualTo(200);
        return actor;
    }

    Wire acceptOrigin() throws IOException {
        Socket socket = originListener.accept();
        return opened(new Wire(socket, socket));
    }

    Ends openRelay() throws IOException {
        return relay(openTunnel(443));
    }

    /** Takes a tunnel as far as a passthrough whose ClientHello the origin has read. */
    Ends relay(Wire actor) throws IOException {
        byte[] hello = Hellos.forName("shop.test");
        actor.send(hello);
        Wire origin = acceptOrigin();
        assertThat(origin.in().readNBytes(hello.length)).isEqualTo(hello);
        return new Ends(actor, origin);
    }

    /** A cleartext tunnel in which the origin has read the head of {@code request}. */
    Ends openExchange(String request) throws IOException {
        Wire actor = openTunnel(80).send(request);
        Wire origin = acceptOrigin();
        origin.readHead();
        return new Ends(actor, origin);
    }

    /** A cleartext tunnel whose first request has been answered, on a connection that the gateway has kept. */
    Ends openKeptConnection() throws IOException {
        Ends ends = openExchange(GET);
        ends.origin().send(OK);
        ends.actor().readMessage();
        return ends;
    }

    <T> java.util.concurrent.Future<T> inBackground(Callable<T> work) {
        return threads.submit(work);
    }

    double decisions(String stage, String outcome) {
        return meters.get("sluice.egress.decisions")
                .tags("stage", stage, "outcome", outcome)
                .counter()
                .count();
    }

    double cuts(String cause) {
        return meters.get("sluice.egress.cuts").tag("cause", cause).counter().count();
    }

    double openTunnels() {
        return meters.get("sluice.egress.tunnels").gauge().value();
    }

    void awaitAllReleased() {
        await().until(() -> policies.held.isEmpty() && openTunnels() == 0);
    }

    static ConditionFactory await() {
        return Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMillis(Wire.TIMEOUT_MILLIS));
    }

    static String get(String host, String... headers) {
        StringBuilder request = new StringBuilder("GET / HTTP/1.1\r\nHost: " + host + "\r\n");
        for (String header : headers) {
            request.append(header).append("\r\n");
        }
        return request + "\r\n";
    }

    static String connectTo(String target) {
        return "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n\r\n";
    }

    static SSLContext actingAs(ActorIdentity actor) {
        return presenting(CA.issueActor(actor, ActorCertificates.DEFAULT, HOUR));
    }

    /** A null {@code credential} presents no certificate. */
    static SSLContext presenting(Credential credential) {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(
                    credential == null
                            ? null
                            : new KeyManager[] {trustingCa(credential).keyManager()},
                    new TrustManager[] {GATEWAY_TLS.trustManager()},
                    null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static MutualTls trustingCa(Credential credential) {
        return MutualTls.of(credential, List.of(CA.credential().leaf()));
    }

    private Wire opened(Wire wire) {
        wires.add(wire);
        return wire;
    }
}
