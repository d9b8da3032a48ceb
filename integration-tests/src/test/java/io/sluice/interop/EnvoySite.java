package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import io.grpc.Status;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Envoy;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Pipeline;
import io.sluice.harness.TestRoot;
import io.sluice.pep.ingress.extproc.ExtProcConfig;
import io.sluice.pep.ingress.extproc.ExtProcServer;
import io.sluice.pep.ingress.routing.ActorRouter;
import io.sluice.pep.ingress.routing.RoutingConfig;
import io.sluice.pep.testing.Wire;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.standin.StandInControl;
import io.sluice.standin.StandInWorker;
import io.sluice.tls.AllowList;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** A real Envoy and ext_proc server, in front of stand-ins for ate-api and two workers. */
final class EnvoySite implements AutoCloseable {
    static final MutualTls CALLER = TestRoot.tls(Envoy.CALLER_ID);

    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final AllowList ROUTER = AllowList.of(List.of(Envoy.ROUTER_ID));

    final List<StandInWorker> workers = new ArrayList<>();
    final StandInControl control;
    final ExtProcServer extProc;
    final Envoy envoy;

    private final Lifetime lifetime = new Lifetime();
    private final Sockets sockets = lifetime.own(new Sockets());
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final Map<ActorName, Supplier<ResumeActorResponse>> actors = new ConcurrentHashMap<>();
    private final SSLContext callerTls = CALLER.jdkContext();

    EnvoySite(String config, Path dir, int concurrency) {
        int workerPort = FreePorts.next().getPort();
        for (int i = 0; i < 2; i++) {
            workers.add(lifetime.own(StandInWorker.start(
                    ANY_PORT,
                    new InetSocketAddress(workerAddress(i), workerPort),
                    TestRoot.tls(workerId(i)),
                    Envoy.ROUTER_ID)));
        }
        control = lifetime.own(StandInControl.start(
                ANY_PORT, GrpcTransport.secure(TestRoot.tls("spiffe://test/ate-api")), ROUTER, name -> {
                    Supplier<ResumeActorResponse> actor = actors.get(name);
                    if (actor == null) {
                        throw Status.NOT_FOUND.asRuntimeException();
                    }
                    return CompletableFuture.completedFuture(actor.get());
                }));
        GrpcTransport transport = GrpcTransport.secure(TestRoot.tls(Envoy.ROUTER_ID));
        ActorRouter router = lifetime.own(
                ActorRouter.start(RoutingConfig.of(Pipeline.addressOf(control.address()), transport), meters));
        extProc = lifetime.own(ExtProcServer.start(
                ExtProcConfig.of(ANY_PORT, transport, ROUTER).withWorkerPort(workerPort), router, meters));
        envoy = lifetime.own(Envoy.start(
                Envoy.SHIPPED.resolve(config), dir, TestRoot.CA, Pipeline.addressOf(extProc.address()), concurrency));
    }

    static String workerId(int worker) {
        return "spiffe://test/worker/" + worker;
    }

    private static String workerAddress(int worker) {
        return "127.0.0." + (2 + worker);
    }

    private static ResumeActorResponse placed(ActorName name, Uid uid, long version, int worker, String workerId) {
        return StandInControl.running(new ActorIdentity(name, uid), version, workerAddress(worker), workerId)
                .build();
    }

    /** Runs an Actor that worker 0 plays itself. It has no server, so there can be a great many. */
    void runStandIn(ActorName name) {
        Uid uid = Uid.random();
        workers.getFirst().host(name);
        actors.put(name, () -> placed(name, uid, 1, 0, workerId(0)));
    }

    /** A suspended Actor, which will first run on worker 0. */
    Actor newActor() {
        Actor actor = new Actor();
        actors.put(actor.name, actor::resume);
        return actor;
    }

    /** An Actor that has answered a request, so that every cache holds its binding. */
    Actor warmActor() throws IOException {
        Actor actor = newActor();
        Wire.Message reply = send(actor.request("GET", "/warm", ""));
        if (reply.status() != 200) {
            throw new AssertionError(reply + "\n" + envoy.program().output());
        }
        return actor;
    }

    Wire connect(HostAndPort listener, SSLContext identity, String protocol) throws IOException {
        Socket tcp = new Socket(listener.getHost(), listener.getPort());
        Wire plain = lifetime.own(new Wire(tcp, tcp));
        SSLSocket tls = plain.layerTls(identity, "localhost");
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {protocol});
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        return plain.through(tls);
    }

    Wire connect(HostAndPort listener, String protocol) throws IOException {
        return connect(listener, callerTls, protocol);
    }

    Wire connect() throws IOException {
        return connect(envoy.address(), "http/1.1");
    }

    /** An open CONNECT to port 8080. Each of {@code headers} ends its own line. */
    Wire tunnel(String headers) throws IOException {
        Wire wire = connect(envoy.connectAddress(), "http/1.1")
                .send("CONNECT actor:8080 HTTP/1.1\r\nhost: actor:8080\r\n" + headers + "\r\n");
        assertThat(wire.readHead()).startsWith("HTTP/1.1 200");
        return wire;
    }

    /** One exchange, on a connection of its own. */
    Wire.Message send(String request) throws IOException {
        try (Wire wire = connect()) {
            return wire.send(request).readMessage();
        }
    }

    long count(String meter, String... tags) {
        return (long) meters.get("sluice.ingress." + meter).tags(tags).counter().count();
    }

    @Override
    public void close() {
        lifetime.close();
    }

    /** An Actor, and what ate-api knows of it. Its monitor guards the latter. */
    final class Actor {
        final Uid uid = Uid.random();
        final ActorName name = new ActorName("test", "agent-" + uid);
        final RecordingActor server = new RecordingActor(sockets);
        /** The port that the worker was asked for, for each request. */
        final List<Integer> ports = new CopyOnWriteArrayList<>();

        volatile InetSocketAddress address = server.address();
        /** What ate-api fails with, if anything. */
        volatile Status refusal;
        /** The ID that ate-api gives for the worker, if not its true one. */
        volatile String claimedWorkerId;

        private int worker;
        private boolean running;
        private long version;

        String request(String method, String path, String body, String... headers) {
            StringBuilder head = new StringBuilder(method + " " + path + " HTTP/1.1\r\nhost: shop.test\r\n");
            head.append("ate-target-actor: ").append(name).append("\r\n");
            for (String header : headers) {
                head.append(header).append("\r\n");
            }
            return head + (method.equals("GET") ? "" : "content-length: " + body.length() + "\r\n") + "\r\n" + body;
        }

        /** Cuts its requests. It will wake on the other worker. */
        synchronized void suspend() {
            workers.get(worker).evict(name);
            forgetWorker();
        }

        synchronized void move() {
            suspend();
            resume();
        }

        synchronized void loseWorker() {
            workers.get(worker).close();
            forgetWorker();
        }

        private void forgetWorker() {
            running = false;
            worker = 1 - worker;
        }

        private synchronized ResumeActorResponse resume() {
            if (refusal != null) {
                throw refusal.asRuntimeException();
            }
            boolean resumed = !running;
            if (!running) {
                running = true;
                version++;
                workers.get(worker).host(name, port -> {
                    ports.add(port);
                    return address;
                });
            }
            String workerId = claimedWorkerId == null ? workerId(worker) : claimedWorkerId;
            return placed(name, uid, version, worker, workerId).toBuilder()
                    .setResumed(resumed)
                    .build();
        }
    }
}
