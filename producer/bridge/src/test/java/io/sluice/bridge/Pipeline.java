package io.sluice.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.events.MutationSchemas;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.ResolverConfig;
import io.sluice.testing.TestKafka;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Topics and a resolver on the shared broker. Tests keep apart by each using a source and an atespace of its own. */
final class Pipeline implements AutoCloseable {
    private static final int PARTITIONS = 2;

    final KafkaSettings kafka = KafkaSettings.of(
            new Topics(TestKafka.shared().newPrefix()),
            TestKafka.shared().bootstrapServers(),
            TestKafka.shared().registryUrl());
    final HostAndPort address;

    private final Path stateDir;
    private final Resolver resolver;
    private final ManagedChannel channel;

    /** Starts one pipeline for all test classes, which JUnit closes after the last. */
    static final class Shared implements BeforeAllCallback {
        volatile Pipeline pipeline;

        @Override
        public void beforeAll(ExtensionContext context) {
            pipeline = context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(Pipeline.class, key -> new Pipeline(), Pipeline.class);
        }
    }

    private Pipeline() {
        try {
            stateDir = Files.createTempDirectory("sluice-bridge-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try (TopicAdmin admin = new TopicAdmin(kafka)) {
            admin.create(PARTITIONS, null);
        }
        MutationSchemas.register(kafka.properties(), kafka.topics().actorMutations());
        InetSocketAddress listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        resolver = Resolver.start(
                new ResolverConfig(kafka, stateDir, listen, null, GrpcTransport.insecure(), AllowList.ANYONE, 0),
                new SimpleMeterRegistry());
        address = HostAndPort.fromParts("127.0.0.1", resolver.address().getPort());
        channel = GrpcTransport.insecure().channel(address).build();
        soon().until(resolver::isReady);
    }

    static ConditionFactory soon() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(25));
    }

    DescribeActorResponse describe(ActorName name) {
        return ActorDirectoryGrpc.newBlockingStub(channel)
                .withDeadlineAfter(20, TimeUnit.SECONDS)
                .describeActor(DescribeActorRequest.newBuilder()
                        .setAtespace(name.atespace())
                        .setName(name.name())
                        .build());
    }

    /** The keys of the committed records in an Actor's partition, in order, up to its latest change at least. */
    List<String> keysUntilLatestOf(ActorName name) {
        long end = describe(name).getActor().getPosition();
        TopicPartition partition = new TopicPartition(kafka.topics().actorMutations(), name.partition(PARTITIONS));
        Map<String, Object> config = kafka.clientConfig(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10),
                Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed"));
        List<String> keys = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            soon().until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> keys.add(new String(record.key(), UTF_8)));
                return consumer.position(partition) >= end;
            });
        }
        return keys;
    }

    @Override
    public void close() throws IOException {
        channel.shutdownNow();
        resolver.close();
        Utils.delete(stateDir.toFile());
    }
}
