package io.sluice.faults;

import static io.sluice.harness.Pipeline.PARTITIONS;
import static io.sluice.harness.Pipeline.RULES;
import static io.sluice.harness.Pipeline.SOON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.harness.Pipeline;
import io.sluice.pep.client.Revocation;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.resolver.Resolver;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.TopicPlan;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Topics that are changed under a resolver. */
@Timeout(90)
class ChangedTopicTest {
    private static final int MORE = PARTITIONS + 1;

    @TempDir
    Path dir;

    private Pipeline sluice;
    private Resolver resolver;

    @BeforeEach
    void start() {
        sluice = new Pipeline(dir, Duration.ofMinutes(1));
        resolver = startResolver("resolver");
    }

    @AfterEach
    void stop() {
        sluice.close();
    }

    /** K5. */
    @Test
    void morePartitionsInTheLogStopTheResolverBeforeAnyMarkPassesARevocationThatMoved() throws Exception {
        ScriptedActor actor = sluice.actorWhere(name -> name.partition(MORE) == PARTITIONS);
        assertThat(sluice.grantAndHold(actor)).isNotDone();

        grow(sluice.topics.actorMutations());
        long unreadFrom = sluice.producer(Map.of("metadata.max.age.ms", 100))
                .send(sluice.record(PARTITIONS, actor.enter(ActorState.SUSPENDED)))
                .get()
                .timestamp();

        assertStops(
                resolver.terminated(),
                sluice.topics.actorMutations() + " has 3 partitions, but the resolver's state was built from 2");
        assertThat(resolver.isReady()).isFalse();
        assertThat(sluice.markMillis(actor.identity().name().partition(PARTITIONS)))
                .isBetween(1L, unreadFrom);
    }

    /** K5. */
    @Test
    void morePartitionsInAnyOtherTopicLetARevocationLandOrStopTheEdge() throws Exception {
        Topics topics = sluice.topics;
        for (String topic : List.of(topics.policyMutations(), topics.rejected(), topics.resolverChangelog())) {
            ScriptedActor actor = sluice.actorWhere(name -> name.partition(MORE) == PARTITIONS);
            CompletableFuture<Revocation> lease = sluice.grantAndHold(actor);

            grow(topic);
            // An unreadable record is a revocation that makes the resolver write to every one of its topics.
            sluice.producer(Map.of())
                    .send(new ProducerRecord<>(
                            topics.actorMutations(), actor.identity().name().key(), new byte[] {1}))
                    .get();

            assertThat(lease).as(topic).succeedsWithin(SOON).isEqualTo(Revocation.REMOVED);
        }

        assertThat(sluice.grantAndHold(sluice.actorIn(0))).isNotDone();
        assertThat(sluice.grantAndHold(sluice.actorIn(1))).isNotDone();
        grow(topics.effective());

        assertStops(
                sluice.edge.terminated(),
                topics.effective() + " has 3 partitions, but the resolver placed Actors over 2");
    }

    /** K2. */
    @Test
    void aRecreatedLogStopsTheResolverAndIsRefusedAfterARestart() throws Exception {
        String log = sluice.topics.actorMutations();
        assertThat(sluice.grantAndHold(sluice.actorIn(0))).isNotDone();

        sluice.admin.deleteTopics(List.of(log)).all().get();
        await().atMost(SOON)
                .until(() -> !sluice.admin.listTopics().names().get().contains(log));
        long recreatedMillis = System.currentTimeMillis();
        TopicsCommand.create(sluice.kafka, PARTITIONS, null);

        assertStops(resolver.terminated(), log);
        resolver.close();
        assertStops(startResolver("resolver").terminated(), log + " was recreated");
        assertThat(sluice.markMillis(0)).isBetween(1L, recreatedMillis);
    }

    /** K1. */
    @Test
    void aStoreThatMissedATombstoneDoesNotBringItsActorBack() throws Exception {
        ScriptedActor actor = sluice.actorIn(0);
        sluice.deliver(actor.runWith(RULES));
        resolver.close();
        try (Resolver successor = startResolver("successor")) {
            sluice.deliver(actor.enter(ActorState.DELETED));
            assertThat(successor.terminated()).isNotDone();
        }
        forget(actor);
        age(dir.resolve("resolver"), TopicPlan.TOMBSTONE_RETENTION);

        Resolver returned = startResolver("resolver");
        // The old store has the Actor running, and would grant it this policy.
        Mutation stray = actor.allow(RULES);
        sluice.deliver(stray);

        ActorDescription described = sluice.directory(Pipeline.addressOf(returned.address()), GrpcTransport.insecure())
                .describeActor(Pipeline.about(actor, sluice.publish(stray)))
                .getActor();
        assertThat(described.hasLifecycle()).isFalse();
        assertThat(sluice.valuesOf(sluice.topics.effective(), actor))
                .hasSize(2)
                .last()
                .isNull();
    }

    private Resolver startResolver(String stateDir) {
        return sluice.startResolver(dir.resolve(stateDir));
    }

    /** Does what a week would: sweeps the Actor's marker, and has the broker compact the tombstone away. */
    private void forget(ScriptedActor actor) throws Exception {
        String changelog = sluice.topics.resolverChangelog();
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, changelog);
        configure(new ConfigResource(ConfigResource.Type.BROKER, ""), Map.of("log.cleaner.backoff.ms", "100"));
        configure(topic, Map.of("segment.ms", "1", "min.cleanable.dirty.ratio", "0.0", "delete.retention.ms", "0"));
        Producer<byte[], byte[]> producer = sluice.producer(Map.of());
        producer.send(new ProducerRecord<>(changelog, 0, actor.identity().name().key(), null))
                .get();
        await().atMost(SOON).until(() -> {
            // Only closed segments are compacted, and it takes a record to close one.
            producer.send(new ProducerRecord<>(changelog, 0, "test/filler".getBytes(UTF_8), null))
                    .get();
            return sluice.valuesOf(changelog, actor).isEmpty();
        });
        configure(
                topic,
                Map.of(
                        "segment.ms",
                        "3600000",
                        "delete.retention.ms",
                        String.valueOf(TopicPlan.TOMBSTONE_RETENTION.toMillis())));
    }

    private void configure(ConfigResource resource, Map<String, String> settings) throws Exception {
        List<AlterConfigOp> changes = new ArrayList<>();
        settings.forEach((name, value) ->
                changes.add(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET)));
        sluice.admin.incrementalAlterConfigs(Map.of(resource, changes)).all().get();
        if (resource.type() == ConfigResource.Type.TOPIC) {
            await().atMost(SOON).until(() -> {
                Config present = sluice.admin
                        .describeConfigs(List.of(resource))
                        .all()
                        .get()
                        .get(resource);
                return settings.keySet().stream()
                        .allMatch(name ->
                                settings.get(name).equals(present.get(name).value()));
            });
        }
    }

    private static void age(Path stateDir, Duration by) throws IOException {
        try (Stream<Path> files = Files.walk(stateDir)) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(
                        file,
                        FileTime.from(
                                Files.getLastModifiedTime(file).toInstant().minus(by)));
            }
        }
    }

    private void grow(String topic) throws Exception {
        sluice.admin
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(MORE)))
                .all()
                .get();
    }

    private static void assertStops(CompletableFuture<Void> terminated, String reason) {
        assertThat(terminated)
                .failsWithin(SOON)
                .withThrowableOfType(ExecutionException.class)
                .withMessageContaining(reason);
    }
}
