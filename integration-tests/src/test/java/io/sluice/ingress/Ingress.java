package io.sluice.ingress;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Pipeline;
import io.sluice.harness.TestRoot;
import io.sluice.ingress.History.Answer;
import io.sluice.ingress.History.Request;
import io.sluice.ingress.History.Span;
import io.sluice.pep.ingress.IngressConfig;
import io.sluice.pep.ingress.IngressGateway;
import io.sluice.pep.ingress.WorkerPort;
import io.sluice.pep.ingress.routing.ActorRouter;
import io.sluice.pep.ingress.routing.RoutingConfig;
import io.sluice.pep.proxy.dial.Dialer;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.testing.Wire;
import io.sluice.standin.StandInControl;
import io.sluice.tls.AllowList;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** A real gateway and router in front of a {@link Substrate}, with eight callers. */
final class Ingress implements AutoCloseable {
    static final int CALLERS = 8;

    private static final String CALLER_ID = "spiffe://test/caller";
    private static final SSLContext CALLER_TLS = TestRoot.tls(CALLER_ID).jdkContext();
    private static final MutualTls ROUTER_TLS = TestRoot.tls(Substrate.ROUTER_ID);

    final StandInControl control;
    final ActorRouter router;

    private final Lifetime lifetime = new Lifetime();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final History history;
    private final IngressGateway gateway;
    private final ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
    private final Queue<Wire> idle = new ConcurrentLinkedQueue<>();

    Ingress(Substrate substrate, WorkerPort port, UnaryOperator<RoutingConfig> settings) {
        history = substrate.history;
        control = substrate.startControl();
        router = lifetime.own(ActorRouter.start(
                settings.apply(
                        RoutingConfig.of(Pipeline.addressOf(control.address()), GrpcTransport.secure(ROUTER_TLS))),
                meters));
        Dialer tcp = new TcpDialer(Pipeline.SOON, Pipeline.SOON);
        IngressConfig config = IngressConfig.of(
                        Substrate.ANY_PORT,
                        Substrate.ANY_PORT,
                        ROUTER_TLS,
                        AllowList.of(List.of(CALLER_ID)),
                        ROUTER_TLS)
                .withWorkerPort(port)
                .withDialer((loop, address) -> tcp.dial(loop, substrate.locate(address)));
        gateway = lifetime.own(IngressGateway.start(config, router, meters));
    }

    /** Has the next free caller send a request, whose outcome goes into the history. */
    CompletableFuture<Void> send(String method, ActorName actor) {
        return CompletableFuture.runAsync(() -> exchange(new Request(history.tick(), method, actor)), callers);
    }

    void getEach(List<ActorName> actors) {
        actors.stream().map(actor -> send("GET", actor)).toList().forEach(CompletableFuture::join);
    }

    double count(String meter, String... tags) {
        return meters.get("sluice.ingress." + meter).tags(tags).counter().count();
    }

    @Override
    public void close() {
        callers.shutdownNow();
        idle.forEach(lifetime::own);
        lifetime.close();
    }

    private void exchange(Request request) {
        String body = request.method().equals("POST") ? "order " + request.number() : "";
        long start = history.tick();
        try {
            Wire wire = connection();
            Wire.Message reply = wire.send(
                            request.method() + " /" + request.number() + " HTTP/1.1\r\nHost: shop.test\r\n"
                                    + "ate-target-actor: " + request.actor() + "\r\nContent-Length: " + body.length()
                                    + "\r\n\r\n" + body)
                    .readMessage();
            history.answered(
                    new Answer(request, new Span(start, history.tick()), reply.status(), reply.head(), reply.body()));
            if (reply.status() == 200) {
                idle.add(wire);
            } else {
                wire.close();
            }
        } catch (IOException e) {
            history.answered(new Answer(request, new Span(start, history.tick()), History.NO_ANSWER, "", e.toString()));
        }
    }

    private Wire connection() throws IOException {
        Wire kept = idle.poll();
        if (kept != null) {
            return kept;
        }
        Socket tcp =
                new Socket(gateway.address().getAddress(), gateway.address().getPort());
        Wire plain = new Wire(tcp, tcp);
        SSLSocket tls = plain.layerTls(CALLER_TLS, "localhost");
        tls.startHandshake();
        return plain.through(tls);
    }
}
