package io.sluice.bench.ingress;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.ActorState;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.standin.StandInControl;
import io.sluice.standin.StandInWorker;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A stand-in control plane that answers from memory, and one worker that hosts every Actor. */
final class Substrate {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0);
    private static final Worker WORKER = new Worker(ANY_PORT.getHostString(), "spiffe://sluice.test/worker");
    private static final long VERSION = 1;

    // Read by the control plane's threads. The rest is confined to the main thread.
    private final Map<ActorName, ResumeActorResponse> running = new ConcurrentHashMap<>();
    private final List<Mutation> mutations = new ArrayList<>();
    private final StandInWorker worker;
    private final StandInControl control;

    /** Both admit only {@code routerId}. */
    Substrate(DevPki pki, String routerId, Lifetime lifetime) {
        // The host name is for nginx, which cannot check a SPIFFE ID.
        worker = lifetime.own(StandInWorker.start(
                ANY_PORT,
                ANY_PORT,
                pki.tls(pki.authority().issueService(WORKER.spiffeId(), List.of("localhost"), Duration.ofDays(1))),
                routerId));
        control = lifetime.own(StandInControl.start(
                ANY_PORT,
                GrpcTransport.secure(pki.tls(pki.stackCredential())),
                AllowList.of(List.of(routerId)),
                actor -> CompletableFuture.completedFuture(running.get(actor))));
    }

    Actors run(Group group) {
        List<ActorName> names = IntStream.range(0, group.size())
                .mapToObj(i -> new ActorName(group.atespace(), "actor-" + i))
                .toList();
        for (ActorName name : names) {
            ActorIdentity actor = new ActorIdentity(name, Uid.random());
            worker.host(name);
            running.put(name, resumed(actor));
            mutations.add(new Mutation(
                    actor,
                    Instant.now(),
                    new Lifecycle(VERSION, ActorState.RUNNING, WORKER),
                    List.of(),
                    new Provenance("bench", "", Instant.now())));
        }
        return Actors.named(names);
    }

    /** What an edge has to be told, to agree with the control plane. */
    List<Mutation> mutations() {
        return List.copyOf(mutations);
    }

    HostAndPort controlAddress() {
        return HostAndPort.fromParts(ANY_PORT.getHostString(), control.address().getPort());
    }

    int proxyPort() {
        return worker.proxyAddress().getPort();
    }

    int connectPort() {
        return worker.connectAddress().getPort();
    }

    long resumeCalls() {
        return control.calls();
    }

    private static ResumeActorResponse resumed(ActorIdentity actor) {
        return StandInControl.running(actor, VERSION, WORKER.address(), WORKER.spiffeId())
                .build();
    }
}
