package io.sluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.ManagedChannel;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.role.Lifetime;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.edge.Edge;
import io.sluice.edge.EdgeConfig;
import io.sluice.events.Mutation;
import io.sluice.events.MutationSerializer;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.EdgeReader;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicyClient;
import io.sluice.pep.client.Revocation;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.ActorDirectoryGrpc.ActorDirectoryBlockingStub;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.proto.effective.Mark;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.publisher.Publisher;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.ResolverConfig;
import io.sluice.testing.TestKafka;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A fresh log with everything around the resolver in this process: a publisher, an edge and a gateway's client. */
public final class Pipeline implements AutoCloseable {
    public static final int PARTITIONS = 2;
    public static final Duration SOON = Duration.ofSeconds(40);
    public static final List<EgressRule> RULES = List.of(EgressRule.newBuilder()
            .setHttp(HttpRule.newBuilder().addHostnames("a.test"))
            .build());

    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public final Topics topics = new Topics(TestKafka.shared().newPrefix());
    public final KafkaSettings kafka = KafkaSettings.of(
            topics, TestKafka.shared().bootstrapServers(), TestKafka.shared().registryUrl());
    public final MeterRegistry meters = new SimpleMeterRegistry();
    public final Admin admin;
    public final Edge edge;

    private final Lifetime lifetime = new Lifetime();
    private final Publisher publisher;
    private final PolicyClient client;
    private final EdgeReader reader;
    private int names;

    public Pipeline(Path dir, Duration maxStaleness) {
        TopicsCommand.create(kafka, PARTITIONS, null);
        admin = lifetime.own(Admin.create(kafka.clientConfig(Map.of(), Map.of())));
        publisher = lifetime.own(Publisher.open(kafka));
        edge = lifetime.own(Edge.start(
                new EdgeConfig(
                        kafka,
                        dir.resolve("edge"),
                        ANY_PORT,
                        GrpcTransport.insecure(),
                        AllowList.ANYONE,
                        AllowList.ANYONE),
                meters));
        await().atMost(SOON).until(edge::isReady);
        List<HostAndPort> edges = List.of(addressOf(edge.address()));
        client = lifetime.own(PolicyClient.connect(
                ClientConfig.of(edges, GrpcTransport.insecure()).withMaxStaleness(maxStaleness), meters));
        reader = lifetime.own(EdgeReader.connect(edges, GrpcTransport.insecure()));
    }

    public static HostAndPort addressOf(InetSocketAddress bound) {
        return HostAndPort.fromParts(bound.getAddress().getHostAddress(), bound.getPort());
    }

    public Resolver startResolver(Path stateDir) {
        return startResolver(stateDir, Map.of());
    }

    public Resolver startResolver(Path stateDir, Map<String, String> moreProperties) {
        Map<String, String> properties = new HashMap<>(kafka.properties());
        properties.putAll(moreProperties);
        return lifetime.own(Resolver.start(
                new ResolverConfig(
                        new KafkaSettings(topics, properties),
                        stateDir,
                        ANY_PORT,
                        null,
                        GrpcTransport.insecure(),
                        AllowList.ANYONE,
                        1),
                meters));
    }

    public ScriptedActor actorIn(int partition) {
        return actorWhere(name -> name.partition(PARTITIONS) == partition);
    }

    public ScriptedActor actorWhere(Predicate<ActorName> wanted) {
        return new ScriptedActor(Stream.generate(() -> new ActorName("test", "agent-" + names++))
                .filter(wanted)
                .findFirst()
                .orElseThrow());
    }

    public LogPosition publish(Mutation mutation) {
        return publisher.publish(mutation).join();
    }

    /** Publishes a mutation, and returns once the edge serves it. */
    public void deliver(Mutation mutation) throws InterruptedException {
        assertThat(reader.awaitPositions(List.of(publish(mutation)), SOON))
                .as("the edge serves the mutation")
                .isTrue();
    }

    /** Runs an Actor with a policy and takes a lease, as a tunnel would. The result completes when that is revoked. */
    public CompletableFuture<Revocation> grantAndHold(ScriptedActor actor) {
        publish(actor.runWith(RULES));
        return hold(actor);
    }

    public CompletableFuture<Revocation> hold(ScriptedActor actor) {
        CompletableFuture<Revocation> revoked = new CompletableFuture<>();
        await().atMost(SOON)
                .pollDelay(Duration.ZERO)
                .until(() -> client.acquire(actor.identity(), revoked::complete).join() instanceof Lease);
        return revoked;
    }

    public Admission acquire(ScriptedActor actor) {
        return client.acquire(actor.identity(), revocation -> {}).join();
    }

    public ActorDirectoryBlockingStub directory(HostAndPort resolver, GrpcTransport transport) {
        ManagedChannel channel = transport.channel(resolver).build();
        lifetime.<AutoCloseable>own(channel::shutdownNow);
        return ActorDirectoryGrpc.newBlockingStub(channel).withDeadlineAfter(SOON.toSeconds(), TimeUnit.SECONDS);
    }

    public static DescribeActorRequest about(ScriptedActor actor, LogPosition from) {
        ActorName name = actor.identity().name();
        return DescribeActorRequest.newBuilder()
                .setAtespace(name.atespace())
                .setName(name.name())
                .setMinPosition(from.offset())
                .build();
    }

    /** A client that, unlike the publisher, writes whatever it is given. */
    public Producer<byte[], byte[]> producer(Map<String, ?> config) {
        return lifetime.own(new KafkaProducer<>(
                kafka.clientConfig(config, Map.of()), new ByteArraySerializer(), new ByteArraySerializer()));
    }

    public ProducerRecord<byte[], byte[]> record(int partition, Mutation mutation) {
        try (MutationSerializer serializer = new MutationSerializer()) {
            serializer.configure(kafka.properties(), false);
            String log = topics.actorMutations();
            return new ProducerRecord<>(
                    log, partition, mutation.actor().name().key(), serializer.serialize(log, mutation));
        }
    }

    /** Everything that is committed in one partition. */
    public List<ConsumerRecord<byte[], byte[]>> read(String topic, int partition) {
        Map<String, Object> config =
                kafka.clientConfig(Map.of("fetch.max.wait.ms", 10), Map.of("isolation.level", "read_committed"));
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            TopicPartition source = new TopicPartition(topic, partition);
            consumer.assign(List.of(source));
            consumer.seekToBeginning(List.of(source));
            long end = consumer.endOffsets(List.of(source)).get(source);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(SOON)
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(20)).forEach(records::add);
                        return consumer.position(source) >= end;
                    });
            return records;
        }
    }

    /** The values that a compacted topic holds under an Actor's key, with null for a tombstone. */
    public List<byte[]> valuesOf(String topic, ScriptedActor actor) {
        ActorName name = actor.identity().name();
        return read(topic, name.partition(PARTITIONS)).stream()
                .filter(record -> new String(record.key(), UTF_8).equals(name.toString()))
                .map(ConsumerRecord::value)
                .toList();
    }

    /** The time up to which the effective topic says that a partition is complete. */
    public long markMillis(int partition) throws InvalidProtocolBufferException {
        long latest = 0;
        for (ConsumerRecord<byte[], byte[]> record : read(topics.effective(), partition)) {
            if (EffectiveTopic.isMarkKey(record.key())) {
                latest = Math.max(latest, Mark.parseFrom(record.value()).getCompleteUntilMillis());
            }
        }
        return latest;
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
