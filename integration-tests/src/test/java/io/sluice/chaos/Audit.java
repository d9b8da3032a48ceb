package io.sluice.chaos;

import io.grpc.ManagedChannel;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.LogPosition;
import io.sluice.chaos.Event.Reading;
import io.sluice.chaos.Node.Tier;
import io.sluice.cli.demo.ActorClient.RefusedException;
import io.sluice.pep.client.EdgeReader;
import io.sluice.pep.client.PolicyUpdate;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.DescribeActorRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Records what each resolver, edge and gateway holds for each Actor, as that node's own clients would ask it. */
record Audit(History history, Cluster cluster, int originPort, List<String> actors) {
    private static final long PATIENCE_SECONDS = 60;

    private interface Reader {
        int read(ActorIdentity actor) throws Exception;
    }

    /** The cluster must be calm, and the load over. */
    void run(List<LogPosition> acknowledged) throws Exception {
        try (Workers workers = new Workers()) {
            for (Node edge : history.shape().nodes(Tier.EDGE)) {
                workers.start(() -> readEdge(edge, acknowledged));
            }
            for (Node resolver : history.shape().nodes(Tier.RESOLVER)) {
                workers.start(() -> readResolver(resolver));
            }
            for (Node gateway : history.shape().nodes(Tier.GATEWAY)) {
                workers.start(() -> readEach(gateway, actor -> readThrough(gateway, actor)));
            }
            workers.finish();
        }
    }

    private void readResolver(Node resolver) throws Exception {
        ManagedChannel channel = cluster.deployment()
                .transport()
                .channel(cluster.role(resolver).address())
                .build();
        try {
            readEach(
                    resolver,
                    actor -> Bits.fromRules(ActorDirectoryGrpc.newBlockingStub(channel)
                            .withDeadlineAfter(PATIENCE_SECONDS, TimeUnit.SECONDS)
                            .describeActor(DescribeActorRequest.newBuilder()
                                    .setAtespace(actor.name().atespace())
                                    .setName(actor.name().name())
                                    .build())
                            .getActor()
                            .getEffectiveRulesList()));
        } finally {
            channel.shutdownNow();
        }
    }

    private void readEdge(Node edge, List<LogPosition> acknowledged) throws Exception {
        try (EdgeReader reader = EdgeReader.connect(
                List.of(cluster.role(edge).address()), cluster.deployment().transport())) {
            // The gateways' proof may all have come from another edge.
            if (!reader.awaitPositions(acknowledged, Duration.ofSeconds(PATIENCE_SECONDS))) {
                throw new AssertionError(edge + " never reached the acknowledged positions");
            }
            readEach(edge, actor -> {
                CompletableFuture<PolicyUpdate> first = new CompletableFuture<>();
                try (var _ = reader.watch(actor, first::complete)) {
                    return Bits.fromRules(
                            first.get(PATIENCE_SECONDS, TimeUnit.SECONDS).rules());
                }
            });
        }
    }

    private int readThrough(Node gateway, ActorIdentity actor) throws IOException {
        try (Probe probe = new Probe(cluster.deployment().client(cluster.role(gateway), actor), originPort)) {
            return probe.readNumber();
        } catch (RefusedException refusal) {
            if (refusal.status() != 403) {
                throw refusal;
            }
            return Event.NO_POLICY;
        }
    }

    private void readEach(Node node, Reader reader) throws Exception {
        for (String actor : actors) {
            history.add(new Reading(node, actor, reader.read(Source.identity(actor))));
        }
    }
}
