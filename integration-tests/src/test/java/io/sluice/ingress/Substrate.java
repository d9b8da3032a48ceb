package io.sluice.ingress;

import com.google.common.net.InetAddresses;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.ActorState;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import io.sluice.harness.Pipeline;
import io.sluice.harness.TestRoot;
import io.sluice.ingress.History.Span;
import io.sluice.pep.ingress.WorkerPort;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.standin.StandInControl;
import io.sluice.standin.StandInWorker;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Stand-in workers and a control plane that places Actors on them, and publishes each change as Substrate would. Its
 * monitor guards the placements.
 */
final class Substrate implements AutoCloseable {
    static final String ROUTER_ID = "spiffe://test/router";
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private static final int WORKERS = 3;

    /** A worker, whose address is from a documentation range. */
    private record Node(Worker identity, StandInWorker worker) {}

    private static final class Placement {
        final ActorIdentity identity;
        final InetSocketAddress server;
        final Instant createdAt = Instant.now();
        long version;
        int node;
        boolean running;

        Placement(ActorIdentity identity, InetSocketAddress server) {
            this.identity = identity;
            this.server = server;
        }
    }

    final History history = new History();

    private final Pipeline pipeline;
    private final Lifetime lifetime = new Lifetime();
    private final Sockets sockets = lifetime.own(new Sockets());
    private final List<Node> nodes =
            IntStream.rangeClosed(1, WORKERS).mapToObj(this::startNode).toList();
    private final Map<ActorName, Placement> placements = new HashMap<>();

    Substrate(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** Another replica of the API, which counts the calls of whoever is pointed at it. */
    StandInControl startControl() {
        return lifetime.own(StandInControl.start(
                ANY_PORT,
                GrpcTransport.secure(TestRoot.tls("spiffe://test/ate-api")),
                AllowList.of(List.of(ROUTER_ID)),
                actor -> CompletableFuture.completedFuture(resume(actor))));
    }

    /** Where a worker's address and port really are. */
    InetSocketAddress locate(InetSocketAddress dialled) {
        StandInWorker worker = nodes.stream()
                .filter(node ->
                        node.identity().address().equals(dialled.getAddress().getHostAddress()))
                .findFirst()
                .orElseThrow()
                .worker();
        return dialled.getPort() == WorkerPort.CONNECT.number() ? worker.connectAddress() : worker.proxyAddress();
    }

    /** New, suspended Actors. */
    synchronized List<ActorName> create(int count) {
        List<ActorName> actors = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Uid uid = Uid.random();
            ActorName actor = new ActorName("test", "agent-" + uid);
            placements.put(
                    actor, new Placement(new ActorIdentity(actor, uid), ActorServer.start(sockets, actor, history)));
            actors.add(actor);
        }
        return actors;
    }

    synchronized void suspend(ActorName actor) {
        Placement placement = placements.get(actor);
        cut(placement);
        publish(placement);
    }

    /** Runs the Actor on the next worker, and returns that worker's address. */
    synchronized InetAddress move(ActorName actor) {
        Placement placement = placements.get(actor);
        cut(placement);
        run(placement);
        return InetAddresses.forString(nodes.get(placement.node).identity().address());
    }

    @Override
    public void close() {
        lifetime.close();
    }

    private synchronized ResumeActorResponse resume(ActorName actor) {
        Placement placement = placements.get(actor);
        boolean resumed = !placement.running;
        if (resumed) {
            run(placement);
        }
        Worker worker = nodes.get(placement.node).identity();
        return StandInControl.running(placement.identity, placement.version, worker.address(), worker.spiffeId())
                .setResumed(resumed)
                .build();
    }

    private void cut(Placement placement) {
        if (placement.running) {
            ActorName actor = placement.identity.name();
            long start = history.tick();
            nodes.get(placement.node).worker().evict(actor);
            history.cut(actor, new Span(start, history.tick()));
            placement.running = false;
        }
    }

    private void run(Placement placement) {
        placement.node = (placement.node + 1) % WORKERS;
        placement.running = true;
        nodes.get(placement.node).worker().host(placement.identity.name(), port -> placement.server);
        publish(placement);
    }

    private void publish(Placement placement) {
        placement.version++;
        Lifecycle lifecycle = placement.running
                ? new Lifecycle(
                        placement.version,
                        ActorState.RUNNING,
                        nodes.get(placement.node).identity())
                : new Lifecycle(placement.version, ActorState.SUSPENDED, null);
        pipeline.publish(new Mutation(
                placement.identity,
                placement.createdAt,
                lifecycle,
                List.of(),
                new Provenance("test", "", Instant.now())));
    }

    private Node startNode(int number) {
        Worker identity = new Worker("192.0.2." + number, "spiffe://test/worker/" + number);
        return new Node(
                identity,
                lifetime.own(StandInWorker.start(ANY_PORT, ANY_PORT, TestRoot.tls(identity.spiffeId()), ROUTER_ID)));
    }
}
