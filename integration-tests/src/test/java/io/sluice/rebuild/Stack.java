package io.sluice.rebuild;

import static com.google.common.util.concurrent.Futures.getUnchecked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.edge.Edge;
import io.sluice.edge.EdgeConfig;
import io.sluice.events.Mutation;
import io.sluice.events.MutationSerializer;
import io.sluice.harness.Outcome;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.PolicyClient;
import io.sluice.publisher.Publisher;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.ResolverConfig;
import io.sluice.testing.TestKafka;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import io.sluice.topics.Topics;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One test's topics on the shared broker, and the roles that it starts on them, in this process. */
final class Stack implements AutoCloseable {
    static final int PARTITIONS = 2;
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    record Result(int exitCode, String output) {}

    /** An edge, and a gateway's client that has seen no other. */
    record Site(Edge edge, MeterRegistry meters, PolicyClient client) {
        int epoch() {
            return (int) meters.get("sluice.edge.epoch").gauge().value();
        }
    }

    final Topics topics = new Topics(TestKafka.shared().newPrefix());
    final KafkaSettings kafka = KafkaSettings.of(
            topics, TestKafka.shared().bootstrapServers(), TestKafka.shared().registryUrl());
    final Admin operator = Admin.create(kafka.clientConfig(Map.of(), Map.of()));
    final TopicAdmin admin = new TopicAdmin(kafka);

    private final Path dir;
    private final Publisher publisher;
    private final Deque<Runnable> stops = new ArrayDeque<>();

    Stack(Path dir) {
        this.dir = dir;
        TopicsCommand.create(kafka, PARTITIONS, null);
        publisher = Publisher.open(kafka);
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    Resolver startResolver() {
        Resolver resolver = Resolver.start(
                new ResolverConfig(
                        kafka, dir.resolve("resolver"), ANY_PORT, null, GrpcTransport.insecure(), AllowList.ANYONE, 0),
                new SimpleMeterRegistry());
        stops.push(resolver::close);
        until(resolver::isReady);
        return resolver;
    }

    Site startSite(String name) {
        MeterRegistry meters = new SimpleMeterRegistry();
        Edge edge = Edge.start(
                new EdgeConfig(
                        kafka,
                        dir.resolve(name),
                        ANY_PORT,
                        GrpcTransport.insecure(),
                        AllowList.ANYONE,
                        AllowList.ANYONE),
                meters);
        stops.push(edge::close);
        until(edge::isReady);
        HostAndPort address = HostAndPort.fromParts("localhost", edge.address().getPort());
        PolicyClient client = PolicyClient.connect(
                ClientConfig.of(List.of(address), GrpcTransport.insecure()).withGrantWait(Duration.ofMillis(20)),
                meters);
        stops.push(client::close);
        until(client::isReady);
        return new Site(edge, meters, client);
    }

    LogPosition publish(Mutation mutation) {
        return publisher.publish(mutation).join();
    }

    /** Publishes as a producer with another partitioner would. */
    void misplace(Mutation mutation) {
        try (MutationSerializer serializer = new MutationSerializer()) {
            serializer.configure(kafka.properties(), false);
            publishRaw(
                    1 - mutation.actor().name().partition(PARTITIONS),
                    mutation.actor().name().key(),
                    serializer.serialize(topics.actorMutations(), mutation));
        }
    }

    void publishRaw(int partition, byte[] key, byte[] value) {
        send(new ProducerRecord<>(topics.actorMutations(), partition, key, value));
    }

    void send(ProducerRecord<byte[], byte[]> record) {
        try (var producer = new KafkaProducer<>(
                kafka.clientConfig(Map.of(), Map.of()), new ByteArraySerializer(), new ByteArraySerializer())) {
            getUnchecked(producer.send(record));
        }
    }

    /** How many of a topic's committed records are a resolver's copies. */
    long copiesIn(String topic) {
        Map<String, Object> config =
                kafka.clientConfig(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 10), Map.of());
        List<TopicPartition> partitions = IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            consumer.endOffsets(partitions).forEach((partition, end) -> {
                while (consumer.position(partition) < end) {
                    consumer.poll(Duration.ofMillis(20)).forEach(records::add);
                }
            });
        }
        return records.stream()
                .filter(record -> record.headers().lastHeader("sluice-origin") != null)
                .count();
    }

    void assertOnlyEpoch(int epoch) {
        assertThat(admin.epochs().live()).containsExactly(epoch);
        until(() -> admin.epochAdmin().existing().equals(List.of(epoch)));
    }

    Result sluice(String command) {
        Outcome outcome = Outcome.of(List.of(
                command,
                "--bootstrap=" + kafka.bootstrapServers(),
                "--registry=" + TestKafka.shared().registryUrl(),
                "--prefix=" + topics.prefix()));
        return new Result(outcome.exitCode(), outcome.out() + outcome.err());
    }

    @Override
    public void close() {
        stops.forEach(Runnable::run);
        publisher.close();
        admin.close();
        operator.close(Duration.ZERO);
    }
}
