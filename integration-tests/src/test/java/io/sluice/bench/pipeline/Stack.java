package io.sluice.bench.pipeline;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.pep.client.EdgeReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A broker, a resolver, an edge and an egress gateway, each in a process of its own and ready. */
record Stack(
        KafkaProcess kafka,
        Deployment sluice,
        Role resolver,
        Role edge,
        Role gateway,
        EdgeReader reader,
        HeldTunnels tunnels) {
    static final int PARTITIONS = 4;
    static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Everything stops with {@code lifetime}. */
    static Stack start(Lifetime lifetime, Path dir, boolean tunedBroker) throws IOException {
        KafkaProcess kafka = lifetime.own(new KafkaProcess(dir, tunedBroker));
        Deployment sluice = lifetime.own(new Deployment(dir, kafka.settings(), PARTITIONS, ""));
        Role resolver = sluice.startResolver();
        Role edge = sluice.startEdge();
        Role gateway = sluice.startEgress(List.of(edge.address()));
        Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);
        return new Stack(
                kafka,
                sluice,
                resolver,
                edge,
                gateway,
                lifetime.own(EdgeReader.connect(List.of(edge.address()), sluice.transport())),
                lifetime.own(new HeldTunnels(sluice, gateway)));
    }

    /** Starts Actors that may reach the origin, and returns once the edge serves them. */
    List<ScriptedActor> run(String atespace, int count) throws InterruptedException {
        List<ScriptedActor> actors = IntStream.range(0, count)
                .mapToObj(i -> new ScriptedActor(new ActorName(atespace, "actor-" + i)))
                .toList();
        sluice.publish(
                edge,
                actors.stream()
                        .map(actor -> actor.runWith(sluice.origin().rules()))
                        .toList());
        return actors;
    }

    List<HeldTunnel> hold(List<ScriptedActor> owners) {
        return tunnels.open(owners.stream().map(ScriptedActor::identity).toList());
    }

    void awaitServed(Collection<LogPosition> positions) {
        if (!reader.awaitPositions(positions, PATIENCE)) {
            throw new AssertionError("the edge did not come to serve " + positions);
        }
    }
}
