package io.sluice.pep.ingress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedBindings.Evicted;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.NettyLeaks;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.AllowList;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.provider.Arguments;

/**
 * A gateway between a test's caller and two scripted workers, all on loopback. {@link #ACTOR} starts warm on the first.
 *
 * <p>The dialer records the address that it is given, and connects to the worker that stands for it.
 */
@Timeout(30)
@ExtendWith(NettyLeaks.class)
abstract class IngressFixture {
    static final ActorName ACTOR = ActorName.parse("shop/agent");
    static final ActorName NEIGHBOUR = ActorName.parse("shop/other");
    static final Duration HOUR = Duration.ofHours(1);
    static final Duration BRIEF = Duration.ofMillis(100);
    static final Duration SOON = Duration.ofMillis(Wire.TIMEOUT_MILLIS);
    static final int HELD_BYTES = 64 * 1024;
    static final SSLContext CALLER_TLS = Identities.CALLER.jdkContext();
    static final String FIRST_ID = "spiffe://test/worker/1";
    static final String SECOND_ID = "spiffe://test/worker/2";

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final SSLContext FIRST_TLS = Identities.of(FIRST_ID).jdkContext();
    private static final SSLContext SECOND_TLS = Identities.of(SECOND_ID).jdkContext();

    enum Version {
        HTTP1,
        HTTP2
    }

    final ScriptedBindings bindings = new ScriptedBindings();
    final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    final List<InetSocketAddress> dialled = new CopyOnWriteArrayList<>();
    ScriptedWorker first;
    ScriptedWorker second;
    IngressConfig config;

    private final Map<InetAddress, InetSocketAddress> network = new ConcurrentHashMap<>();
    private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private IngressGateway gateway;

    static Stream<WorkerPort> ports() {
        return Stream.of(WorkerPort.CONNECT, WorkerPort.PROXY);
    }

    static Stream<Arguments> portsAndVersions() {
        return ports().flatMap(port -> Stream.of(Version.values()).map(version -> arguments(port, version)));
    }

    @BeforeEach
    void prepare() throws IOException {
        first = own(new ScriptedWorker("192.0.2.1", FIRST_ID, FIRST_TLS));
        second = own(new ScriptedWorker("192.0.2.2", SECOND_ID, SECOND_TLS));
        network.put(first.address, first.listening());
        network.put(second.address, second.listening());
        bindings.warm(first.hosting(ACTOR));
        InetSocketAddress anyPort = new InetSocketAddress(LOOPBACK, 0);
        config = IngressConfig.of(
                        anyPort,
                        anyPort,
                        Identities.FRONT,
                        AllowList.of(List.of(Identities.CALLER_ID)),
                        Identities.ROUTER)
                // No limit may race a slow machine, except in the test of that limit.
                .withTimeouts(new IngressTimeouts(HOUR, HOUR, HOUR, HOUR, HOUR))
                .withDialer((loop, address) -> {
                    dialled.add(address);
                    return new TcpDialer(HOUR, HOUR).dial(loop, network.get(address.getAddress()));
                });
    }

    @AfterEach
    void stop() throws Exception {
        if (gateway != null) {
            gateway.close();
        }
        for (AutoCloseable part : opened) {
            part.close();
        }
        threads.shutdownNow();
    }

    void use(WorkerPort port) {
        config = config.withWorkerPort(port);
        first.port = port;
        second.port = port;
    }

    /** Starts on first use, so that a test can change {@link #config} before. */
    synchronized IngressGateway gateway() {
        if (gateway == null) {
            gateway = IngressGateway.start(config, bindings, meters);
        }
        return gateway;
    }

    /** Leads to a port that is bound but not listening, so that nothing else can take it. */
    void refuseConnectionsTo(ScriptedWorker worker) throws IOException {
        Socket deaf = own(new Socket());
        deaf.bind(new InetSocketAddress(LOOPBACK, 0));
        network.put(worker.address, (InetSocketAddress) deaf.getLocalSocketAddress());
    }

    /** A connection to the HTTPS listener whose requests name {@link #ACTOR}. */
    Caller caller(Version version) throws IOException {
        return reach(gateway().address(), version, CALLER_TLS);
    }

    Caller connectCaller(Version version) throws IOException {
        return reach(gateway().connectAddress(), version, CALLER_TLS);
    }

    /** The inside of a tunnel to a port of {@link #ACTOR}. Its requests name no Actor. */
    Caller tunnel(Caller outer, int port, Version inner) throws IOException {
        Call connect = outer.connect("anything.test:" + port);
        assertThat(connect.readHead().status()).isEqualTo(200);
        return speak(connect.wire(), inner);
    }

    Wire reachTcp(InetSocketAddress listener) throws IOException {
        Socket tcp = own(new Socket(LOOPBACK, listener.getPort()));
        return new Wire(tcp, tcp);
    }

    Caller reach(InetSocketAddress listener, Version version, SSLContext identity) throws IOException {
        String protocol = version == Version.HTTP2 ? "h2" : "http/1.1";
        Wire tcp = reachTcp(listener);
        SSLSocket tls = tcp.layerTls(identity, "localhost");
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {protocol});
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        assertThat(tls.getApplicationProtocol()).isEqualTo(protocol);
        return speak(tcp.through(tls), version).naming(ACTOR);
    }

    /** One GET that opens a connection to the worker. Returns that connection, idle. */
    Wire serveOne(Caller caller, ScriptedWorker worker, ActorName actor, int port) throws IOException {
        Call call = caller.get();
        Wire connection = worker.receive(actor, port).answer("from " + actor);
        call.assertAnswered("from " + actor);
        return connection;
    }

    void assertEvicted(ScriptedWorker worker, Eviction cause) {
        assertThat(bindings.evictions).containsExactly(new Evicted(worker.hosting(ACTOR), cause));
    }

    void assertCacheUndisturbed() {
        assertThat(bindings.evictions).isEmpty();
        assertThat(bindings.resolves).isEmpty();
    }

    <T> Future<T> inBackground(Callable<T> work) {
        return threads.submit(work);
    }

    /** Letters that do not repeat in step with any buffer size. */
    static String text(int length) {
        return new Random(length)
                .ints(length, 'a', 'z' + 1)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    /** Reads what is left of a connection that the gateway has given up, by a close or by a reset. */
    static String rest(Wire wire) throws IOException {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        try {
            wire.in().transferTo(rest);
        } catch (SocketException | SSLException reset) {
            assertThat(reset).hasMessageNotContaining("timed out");
        }
        return rest.toString(ISO_8859_1);
    }

    static ConditionFactory await() {
        return Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(SOON);
    }

    private static Caller speak(Wire wire, Version version) throws IOException {
        return new Caller(wire, version == Version.HTTP2 ? Http2Peer.client(wire) : null, List.of());
    }

    private <T extends AutoCloseable> T own(T part) {
        opened.add(part);
        return part;
    }
}
