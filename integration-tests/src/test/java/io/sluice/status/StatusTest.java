package io.sluice.status;

import static io.sluice.status.Site.TRANSPORT;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.HostAndPort;
import com.google.rpc.Status;
import io.envoyproxy.envoy.config.core.v3.Node;
import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.edge.Edge;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Outcome;
import io.sluice.harness.Pipeline;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicyClient;
import io.sluice.proto.status.DescribePartitionsRequest;
import io.sluice.proto.status.PartitionReport;
import io.sluice.proto.status.ResolverStatusGrpc;
import io.sluice.publisher.Publisher;
import io.sluice.resolver.Resolver;
import io.sluice.tls.grpc.Reply;
import io.sluice.topics.Declaration;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Breaks a deployment from its far end to its source, so that each new fault has to take the blame from the last. */
class StatusTest {
    private static final String HOSTILE = "bad rule\u001b[2J\nlog  ok";

    private final ScriptedActor actor = new ScriptedActor(new ActorName("shop", "agent"));
    private Site site;

    @Test
    @Timeout(120)
    void namesTheFirstStageThatStalls(@TempDir Path dir) throws Exception {
        try (Site started = new Site(dir)) {
            site = started;
            aHealthyPipelineShowsItsGatewayAndWhatItAcknowledged();
            aCommandMovesOnFromAResolverThatIsDown();
            aNackIsShownAsText();

            aSilentGatewayAndThenAnEdgeWithoutKafkaAreNamed();
            declareASilentSource();
            aResolverAnswersForItsOwnPartitionsWhenItsPeerIsDown();
            eventually(() -> site.status().failed(1, "source bridge stalled", "partitions 0, 1"));

            site.toKafka.blackHole();
            eventually(() -> site.status().failed(3, "log down", "no answer in time"));

            site.toKafka.heal();
            site.resolvers.forEach(Resolver::close);
            site.edges.get(1).close();
            eventually(() -> {
                Outcome outcome = site.status();
                outcome.failed(3, "resolver down");
                assertThat(outcome.out())
                        .containsPattern("log +ok")
                        .containsPattern(site.edge(0) + " +waiting")
                        .containsPattern(site.edge(1) + " +DOWN");
            });
            Outcome partial = site.status("shop/agent");
            partial.failed(3, "cannot ask the resolver", "cannot ask the edge at " + site.edge(1));
            assertThat(partial.out()).contains("egress@");
        }
    }

    private void aHealthyPipelineShowsItsGatewayAndWhatItAcknowledged() {
        site.lifetime
                .own(Publisher.open(site.kafka))
                .publish(actor.runWith(Pipeline.RULES))
                .join();
        eventually(() -> assertThat(site.edges).allMatch(Edge::isReady));
        PolicyClient gateway = site.lifetime.own(PolicyClient.connect(
                ClientConfig.of(List.of(site.edge(0)), TRANSPORT).withRole("egress"), new SimpleMeterRegistry()));
        eventually(() -> assertThat(
                        gateway.acquire(actor.identity(), revocation -> {}).join())
                .isInstanceOf(Lease.class));

        eventually(() -> assertThat(site.status().succeeded())
                .containsPattern("resolver +ok .* 2 partitions on 2 instances")
                .containsPattern("gateways +ok .* 1 connected")
                .containsPattern("egress@\\S+ +" + site.edge(0) + " +1 +0 +0"));
        eventually(() -> {
            JsonNode status = new ObjectMapper()
                    .readTree(site.status("shop/agent", "--json").succeeded());
            assertThat(status.get("generation").asText()).isNotEmpty();
            assertThat(status.at("/gateways/0/acknowledged")).isEqualTo(status.get("generation"));
        });
        site.status("shop/nobody").failed(1, "there is no Actor shop/nobody");
        eventually(() -> assertThat(HealthGrpc.newBlockingStub(channel(site.resolver(0)))
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .isEqualTo(ServingStatus.SERVING));
    }

    private void aCommandMovesOnFromAResolverThatIsDown() {
        String resolvers = "--resolver=" + FreePorts.next() + "," + site.resolver(1);
        assertThat(Outcome.of(List.of("get", "shop/agent", "--insecure", resolvers))
                        .succeeded())
                .contains(actor.identity().uid().toString());
    }

    private void aNackIsShownAsText() throws Exception {
        Reply<DeltaDiscoveryResponse> reply = new Reply<>();
        StreamObserver<DeltaDiscoveryRequest> stream = subscribe("picky\u001b", reply);
        stream.onNext(DeltaDiscoveryRequest.newBuilder()
                .setTypeUrl(ResourceTypes.POLICY)
                .setResponseNonce(reply.first().get(20, SECONDS).getNonce())
                .setErrorDetail(Status.newBuilder().setMessage(HOSTILE))
                .build());

        eventually(() -> assertThat(site.status().succeeded())
                .containsPattern("gateways +WARNING .* 2 connected; 1 with NACKs")
                .contains("picky? refused " + actor.identity() + ": bad rule?[2J?log  ok"));
        Outcome one = site.status("shop/agent", "--json");
        one.failed(1, "not acknowledged by 1 gateway");
        assertThat(new ObjectMapper()
                        .readTree(one.out())
                        .at("/gateways/0/message")
                        .asText())
                .isEqualTo(HOSTILE);
        stream.onCompleted();
    }

    private void aSilentGatewayAndThenAnEdgeWithoutKafkaAreNamed() {
        subscribe("mute", new Reply<>());
        site.edgeToKafka.blackHole();
        eventually(() -> {
            Outcome outcome = site.status();
            outcome.failed(1, "edge " + site.edge(1) + " stalled", "behind the resolver");
            assertThat(outcome.out()).containsPattern("gateways +STALLED .* 1 not answering");
        });
        site.edgeToKafka.heal();
    }

    private void declareASilentSource() throws Exception {
        try (Producer<byte[], byte[]> producer = new KafkaProducer<>(
                site.kafka.clientConfig(Map.of(), Map.of()), new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int partition = 0; partition < Site.PARTITIONS; partition++) {
                String log = site.kafka.topics().actorMutations();
                producer.send(new Declaration("bridge", true).toRecord(log, partition))
                        .get();
            }
        }
    }

    private void aResolverAnswersForItsOwnPartitionsWhenItsPeerIsDown() {
        site.toPeer.blackHole();
        List<PartitionReport> partitions = ResolverStatusGrpc.newBlockingStub(channel(site.resolver(0)))
                .describePartitions(DescribePartitionsRequest.getDefaultInstance())
                .getPartitionsList();
        site.toPeer.heal();

        assertThat(partitions)
                .satisfiesExactlyInAnyOrder(
                        own -> assertThat(own.getPosition()).isPositive(),
                        peers -> assertThat(peers.getProblem()).startsWith("cannot ask " + site.toPeer.address()));
    }

    private StreamObserver<DeltaDiscoveryRequest> subscribe(String node, Reply<DeltaDiscoveryResponse> reply) {
        StreamObserver<DeltaDiscoveryRequest> stream =
                AggregatedDiscoveryServiceGrpc.newStub(channel(site.edge(1))).deltaAggregatedResources(reply);
        stream.onNext(DeltaDiscoveryRequest.newBuilder()
                .setNode(Node.newBuilder().setId(node))
                .setTypeUrl(ResourceTypes.POLICY)
                .addResourceNamesSubscribe(actor.identity().toString())
                .build());
        return stream;
    }

    private ManagedChannel channel(HostAndPort server) {
        ManagedChannel channel = TRANSPORT.channel(server).build();
        site.lifetime.<AutoCloseable>own(channel::shutdownNow);
        return channel;
    }

    private static void eventually(ThrowingRunnable check) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofSeconds(25))
                .untilAsserted(check);
    }
}
