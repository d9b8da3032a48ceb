package io.sluice.resolver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.name.LogPosition;
import io.sluice.events.Mutation;
import io.sluice.events.MutationSchemas;
import io.sluice.events.MutationSerializer;
import io.sluice.events.SharedMutation;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.ActorDirectoryGrpc.ActorDirectoryBlockingStub;
import io.sluice.publisher.Publisher;
import io.sluice.testing.TestKafka;
import io.sluice.tls.AllowList;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.EffectiveTopic;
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
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Topics under a fresh prefix on the shared broker, with the resolvers and clients that a test starts on them. */
final class Deployment implements AutoCloseable {
    static final int PARTITIONS = 2;
    static final Duration TIMEOUT = Duration.ofSeconds(40);
    static final String CLIENT = "spiffe://test/client";

    private static final String RESOLVER = "spiffe://test/resolver";
    private static final CertificateAuthority CA = CertificateAuthority.create("test");

    final Topics topics = new Topics(TestKafka.shared().newPrefix());
    final KafkaSettings kafka = KafkaSettings.of(
            topics, TestKafka.shared().bootstrapServers(), TestKafka.shared().registryUrl());

    private final Deque<Runnable> stops = new ArrayDeque<>();
    private final Publisher publisher = Publisher.open(kafka);

    void createTopics() {
        try (TopicAdmin admin = new TopicAdmin(kafka)) {
            admin.create(PARTITIONS, null);
        }
        MutationSchemas.register(kafka.properties(), topics.actorMutations());
    }

    Resolver start(Path stateDir, MeterRegistry registry) {
        return start(stateDir, registry, Map.of());
    }

    Resolver start(Path stateDir, MeterRegistry registry, Map<String, String> tuning) {
        Map<String, String> properties = ImmutableMap.<String, String>builder()
                .putAll(kafka.properties())
                .putAll(tuning)
                .buildOrThrow();
        Resolver resolver = Resolver.start(
                new ResolverConfig(
                        new KafkaSettings(topics, properties),
                        stateDir,
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        null,
                        transport(RESOLVER),
                        AllowList.of(List.of(CLIENT, RESOLVER)),
                        1),
                registry);
        stops.push(resolver::close);
        return resolver;
    }

    ActorDirectoryBlockingStub directory(Resolver resolver, String spiffeId) {
        ManagedChannel channel = transport(spiffeId)
                .channel(HostAndPort.fromParts("localhost", resolver.address().getPort()))
                .build();
        stops.push(channel::shutdownNow);
        return ActorDirectoryGrpc.newBlockingStub(channel).withDeadlineAfter(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    LogPosition publish(Mutation mutation) {
        return publisher.publish(mutation).join();
    }

    long publish(SharedMutation mutation) {
        return publisher.publish(mutation).join();
    }

    List<LogPosition> publishAtomically(List<Mutation> mutations) {
        return publisher.publishAtomically(mutations);
    }

    byte[] encode(Mutation mutation) {
        try (MutationSerializer serializer = new MutationSerializer()) {
            serializer.configure(kafka.properties(), false);
            return serializer.serialize(topics.actorMutations(), mutation);
        }
    }

    LogPosition publishRaw(int partition, byte[] key, byte[] value) throws Exception {
        return publishRaw(partition, new ProducerRecord<>(topics.actorMutations(), key, value));
    }

    /** Writes to {@code partition}, whichever the record names. */
    LogPosition publishRaw(int partition, ProducerRecord<byte[], byte[]> record) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                kafka.clientConfig(Map.of(), Map.of()), new ByteArraySerializer(), new ByteArraySerializer())) {
            long offset = producer.send(new ProducerRecord<>(
                            topics.actorMutations(), partition, record.key(), record.value(), record.headers()))
                    .get()
                    .offset();
            return new LogPosition(partition, offset + 1);
        }
    }

    Admin admin() {
        Admin admin = Admin.create(kafka.clientConfig(Map.of(), Map.of()));
        stops.push(admin::close);
        return admin;
    }

    /** One partition of the effective topic, from its start until it has reached a position. */
    List<ConsumerRecord<byte[], byte[]>> effectiveUntil(LogPosition position) {
        return effectiveUntil(topics, position);
    }

    List<ConsumerRecord<byte[], byte[]>> effectiveUntil(Topics epoch, LogPosition position) {
        Map<String, Object> config = kafka.clientConfig(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20),
                Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed"));
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            TopicPartition partition = new TopicPartition(epoch.effective(), position.partition());
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(TIMEOUT)
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                        return records.stream()
                                .anyMatch(r -> EffectiveTopic.position(r.headers()) >= position.offset());
                    });
            return records;
        }
    }

    static boolean isAbout(Sample actor, ConsumerRecord<byte[], byte[]> record) {
        return new String(record.key(), UTF_8).equals(actor.name().toString());
    }

    private static GrpcTransport transport(String spiffeId) {
        return GrpcTransport.secure(MutualTls.of(
                CA.issueService(spiffeId, List.of("localhost"), Duration.ofHours(1)),
                CA.credential().chain()));
    }

    @Override
    public void close() {
        publisher.close();
        stops.forEach(Runnable::run);
    }
}
