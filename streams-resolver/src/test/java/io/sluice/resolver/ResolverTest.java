package io.sluice.resolver;

import static io.sluice.events.ActorState.DELETED;
import static io.sluice.events.ActorState.RUNNING;
import static io.sluice.events.ActorState.SUSPENDED;
import static io.sluice.resolver.Deployment.CLIENT;
import static io.sluice.resolver.Deployment.PARTITIONS;
import static io.sluice.resolver.Deployment.TIMEOUT;
import static io.sluice.resolver.Sample.deletion;
import static io.sluice.resolver.Sample.document;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ImmutableList;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.LogPosition;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ActorDirectoryGrpc.ActorDirectoryBlockingStub;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.directory.DescribeActorsRequest;
import io.sluice.proto.directory.DescribeActorsResponse;
import io.sluice.proto.directory.DescribePastRequest;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.HistoryGap;
import io.sluice.proto.directory.HistoryPage;
import io.sluice.proto.directory.HistoryRecord;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.proto.directory.ReadHistoryRequest;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.resolver.stream.UnusableLogException;
import io.sluice.topics.Block;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.TopicAdmin;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole resolvers on a real broker, read over mutual TLS. */
class ResolverTest {
    private final Deployment deployment = new Deployment();
    private final Sample actor = Sample.named("team/agent");
    private final int partition = actor.name().partition(PARTITIONS);

    @TempDir
    Path dir;

    @AfterEach
    void stop() {
        deployment.close();
    }

    @Test
    void aMutationIsResolvedAndDescribedToListedClientsOnly() throws Exception {
        deployment.createTopics();
        Resolver resolver = start("state");
        ActorDirectoryBlockingStub directory = deployment.directory(resolver, CLIENT);
        await().atMost(TIMEOUT).until(resolver::isReady);

        LogPosition position = deployment.publish(
                actor.on("10.0.0.1", 3, RUNNING, document("default", 2, "a.test"), deletion("old", 7)));
        DescribeActorResponse response = describe(directory, actor, position);

        ActorDescription described = response.getActor();
        assertThat(response.getPosition()).isGreaterThanOrEqualTo(position.offset());
        assertThat(new LogPosition(described.getPartition(), described.getPosition()))
                .isEqualTo(position);
        assertThat(described.getUid()).isEqualTo("first");
        assertThat(described.getCreateTime().getSeconds()).isEqualTo(Sample.START.getEpochSecond());
        assertThat(described.getSource()).isEqualTo("test");
        assertThat(described.getLifecycle().getVersion()).isEqualTo(3);
        assertThat(described.getLifecycle().getState()).isEqualTo("RUNNING");
        assertThat(described.getDocumentsList())
                .extracting(
                        DocumentDescription::getUid,
                        DocumentDescription::getVersion,
                        DocumentDescription::getDeleted,
                        DocumentDescription::getRulesCount)
                .containsExactly(tuple("default-uid", 2L, false, 1), tuple("old-uid", 7L, true, 0));

        EffectiveRecord effective =
                EffectiveRecord.parseFrom(writes(position).getFirst().value());
        assertThat(described.getGeneration()).isNotEmpty().isEqualTo(effective.getGeneration());
        assertThat(described.getEffectiveRulesList()).hasSize(1).isEqualTo(Sample.rulesOf(effective));

        DescribeActorResponse unknown = describe(directory, Sample.named("team/nobody"), new LogPosition(0, 0));
        assertThat(unknown.hasActor()).isFalse();
        assertThat(unknown.getPosition()).isPositive();

        assertThatThrownBy(() -> describe(deployment.directory(resolver, "spiffe://test/stranger"), actor, position))
                .hasMessageStartingWith("PERMISSION_DENIED");
        assertThatThrownBy(() -> directory.describeActor(DescribeActorRequest.getDefaultInstance()))
                .hasMessageStartingWith("INVALID_ARGUMENT: atespace");
        assertThatThrownBy(() -> describe(
                        directory.withDeadlineAfter(200, TimeUnit.MILLISECONDS),
                        actor,
                        new LogPosition(partition, Long.MAX_VALUE)))
                .hasMessageStartingWith("DEADLINE_EXCEEDED");
    }

    // K6 and K7: a misplaced revocation lands, and an unknown schema denies only its own Actor.
    @Test
    void misplacedAndUnreadableRecordsRevoke() throws Exception {
        deployment.createTopics();
        ActorDirectoryBlockingStub directory = deployment.directory(start("state"), CLIENT);
        Sample spoiled = Sample.named("team/spoiled");
        deployment.publish(actor.granted("a.test"));
        deployment.publish(spoiled.granted("a.test"));

        LogPosition unknownSchema = deployment.publishRaw(
                spoiled.name().partition(PARTITIONS), spoiled.name().key(), new byte[] {0, 0x7f, 0, 0, 0, 1});
        deployment.publishRaw(1 - partition, actor.name().key(), deployment.encode(actor.state(2, SUSPENDED)));

        await().atMost(TIMEOUT)
                .until(() -> describe(directory, actor, new LogPosition(partition, 0))
                        .getActor()
                        .getLifecycle()
                        .getState()
                        .equals("SUSPENDED"));
        ActorDescription described = describe(directory, spoiled, unknownSchema).getActor();
        assertThat(described.getGeneration()).isEmpty();
        assertThat(described.getRejection().getOffset()).isEqualTo(unknownSchema.offset() - 1);
        assertThat(described.getRejection().getSpoiledDocumentsList()).containsExactly("default");
        assertThat(list(directory, ListActorsRequest.newBuilder().setRejectedOnly(true)))
                .containsExactly("team/spoiled");

        String log = deployment.topics.actorMutations();
        deployment.publishRaw(1 - partition, new Block(actor.name(), true, "ann").toRecord(log, PARTITIONS));
        Callable<String> blocker = () -> describe(directory, actor, new LogPosition(partition, 0))
                .getActor()
                .getBlock()
                .getAuthor();
        await().atMost(TIMEOUT).until(blocker, "ann"::equals);
        LogPosition unblock =
                deployment.publishRaw(1 - partition, new Block(actor.name(), false, "").toRecord(log, PARTITIONS));
        deployment.effectiveUntil(unblock);
        // Behind any copy that was made of the unblock.
        LogPosition deleted = deployment.publish(actor.state(3, DELETED));
        assertThat(describe(directory, actor, deleted).getActor().hasBlock()).isTrue();
        assertThat(list(directory, ListActorsRequest.newBuilder())).containsExactly("team/agent", "team/spoiled");
    }

    @Test
    void restartsLoseNothingAndChangeNoGeneration() throws Exception {
        deployment.createTopics();
        Resolver first = start("state");
        deployment.publish(actor.state(1, SUSPENDED, document("default", 1, "a.test")));
        deployment.publishRaw(partition, actor.name().key(), new byte[] {1});
        LogPosition granted = deployment.publish(
                actor.at(Instant.now().plusMillis(1)).state(2, RUNNING, document("default", 2, "a.test")));
        ActorDescription before =
                describe(deployment.directory(first, CLIENT), actor, granted).getActor();
        first.close();
        assertThat(first.terminated()).isCompleted();

        Resolver sameDisk = start("state");
        LogPosition stale = deployment.publish(actor.state(1, SUSPENDED));
        assertThat(describe(deployment.directory(sameDisk, CLIENT), actor, stale)
                        .getActor())
                .isEqualTo(before);
        assertThat(history(deployment.directory(sameDisk, CLIENT), actor).getRecordsList())
                .extracting(
                        HistoryRecord::hasAfter, record -> record.getRejection().isEmpty())
                .containsExactly(tuple(false, true), tuple(true, true), tuple(true, false), tuple(true, true));
        sameDisk.close();

        // Without its offsets, the group reads the whole log again, garbage included.
        Admin admin = deployment.admin();
        await().atMost(TIMEOUT).ignoreExceptions().until(() -> {
            admin.deleteConsumerGroups(List.of(deployment.topics.resolverApplication()))
                    .all()
                    .get();
            return true;
        });
        LogPosition revoked = deployment.publish(actor.state(3, SUSPENDED));
        ActorDirectoryBlockingStub restored = deployment.directory(start("new-disk"), CLIENT);
        assertThat(writes(revoked))
                .extracting(record -> EffectiveTopic.position(record.headers()), record -> record.value() == null)
                .containsExactly(tuple(granted.offset(), false), tuple(revoked.offset(), true));
        List<HistoryRecord> records = history(restored, actor).getRecordsList();
        assertThat(records).as("each record once").hasSize(5);
        DescribePastRequest whileGranted = past(actor, records.get(2));
        assertThat(restored.describePast(whileGranted).getActor().getGeneration())
                .isEqualTo(before.getGeneration());

        admin.deleteRecords(Map.of(
                        new TopicPartition(deployment.topics.actorMutations(), partition),
                        RecordsToDelete.beforeOffset(granted.offset())))
                .all()
                .get();
        assertThat(history(restored, actor).getGap()).isEqualTo(HistoryGap.HISTORY_GAP_TRIMMED);
        assertThatThrownBy(() -> restored.describePast(whileGranted))
                .hasMessageStartingWith("OUT_OF_RANGE")
                .hasMessageContaining("trimmed");
    }

    @Test
    void anyInstanceAnswersForEveryPartition() {
        deployment.createTopics();
        MeterRegistry firstMetrics = new SimpleMeterRegistry();
        MeterRegistry secondMetrics = new SimpleMeterRegistry();
        Resolver first = deployment.start(dir.resolve("first"), firstMetrics);
        Resolver second = deployment.start(dir.resolve("second"), secondMetrics);
        await().atMost(TIMEOUT).until(() -> partitions(firstMetrics) == 1 && partitions(secondMetrics) == 1);

        // Enough that a listing takes several pages.
        List<Sample> actors = IntStream.range(0, 3000)
                .mapToObj(i -> Sample.named((i % 2 == 0 ? "team" : "team-b") + "/agent-" + i))
                .toList();
        String host = ("x".repeat(60) + ".").repeat(3) + "test";
        deployment.publishAtomically(
                actors.stream().map(each -> each.granted(host)).toList());
        List<LogPosition> deletions = deployment.publishAtomically(
                actors.stream().limit(8).map(each -> each.state(2, DELETED)).toList());
        assertThat(deletions).extracting(LogPosition::partition).contains(0, 1);
        List<String> alive =
                actors.stream().skip(8).map(each -> each.name().toString()).toList();

        for (Resolver resolver : List.of(first, second)) {
            ActorDirectoryBlockingStub directory = deployment.directory(resolver, CLIENT);
            DescribeActorsRequest.Builder batch =
                    DescribeActorsRequest.newBuilder().addAllNames(alive).addNames("team/nobody");
            deletions.forEach(position -> batch.putMinPositions(position.partition(), position.offset()));
            List<ActorDescription> described = describe(directory, batch);
            assertThat(described.stream()
                            .map(each -> each.getAtespace() + "/" + each.getName())
                            .sorted()
                            .toList())
                    .isEqualTo(batch.getNamesList().stream().sorted().toList());
            assertThat(described)
                    .filteredOn(each -> !each.getUid().isEmpty())
                    .hasSameSizeAs(alive)
                    .allMatch(each ->
                            Sample.hosts(each.getDocuments(0).getRulesList()).equals(List.of(host)));
            assertThatThrownBy(() -> describe(
                            directory.withDeadlineAfter(200, TimeUnit.MILLISECONDS),
                            batch.clone().putMinPositions(0, Long.MAX_VALUE)))
                    .hasMessageStartingWith("DEADLINE_EXCEEDED");
            assertThatThrownBy(() -> describe(directory, batch.addAllNames(Collections.nCopies(10_000, "a/b"))))
                    .hasMessageStartingWith("INVALID_ARGUMENT: names");
            for (int i = 0; i < deletions.size(); i++) {
                ActorDescription deleted =
                        describe(directory, actors.get(i), deletions.get(i)).getActor();
                assertThat(deleted.getLifecycle().getState()).isEqualTo("DELETED");
                List<HistoryRecord> records = history(directory, actors.get(i)).getRecordsList();
                assertThat(records)
                        .extracting(record -> record.getAfter().getLifecycle().getState())
                        .containsExactly("DELETED", "RUNNING");
                assertThat(directory
                                .describePast(past(actors.get(i), records.getFirst()))
                                .getActor())
                        .isEqualTo(deleted);
            }
            assertThat(list(directory, ListActorsRequest.newBuilder()))
                    .isEqualTo(alive.stream().sorted().toList());
            assertThat(unpack(directory.listActorPages(ListActorsRequest.getDefaultInstance())))
                    .isEqualTo(ImmutableList.copyOf(directory.listActors(ListActorsRequest.getDefaultInstance())));
            assertThat(list(directory, ListActorsRequest.newBuilder().setAtespace("team")))
                    .hasSize(alive.size() / 2)
                    .allMatch(name -> name.startsWith("team/"));
        }

        first.close();
        assertThat(list(deployment.directory(second, CLIENT), ListActorsRequest.newBuilder()))
                .hasSameSizeAs(alive);
    }

    @Test
    void missingTopicsAreRefusedAtStart() {
        assertThatThrownBy(() -> start("state"))
                .isInstanceOf(KafkaUnavailableException.class)
                .hasMessageContaining(deployment.topics.actorMutations() + " does not exist");
    }

    @Test
    void aRegistryWithoutOurSchemaIsRefusedAtStart() {
        try (TopicAdmin admin = new TopicAdmin(deployment.kafka)) {
            admin.create(PARTITIONS, null);
        }

        assertThatThrownBy(() -> start("state"))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining(deployment.topics.actorMutations() + "-value");
    }

    @Test
    void aTrimmedLogStopsTheResolver() throws Exception {
        deployment.createTopics();
        LogPosition lost = deployment.publish(actor.state(2, DELETED));
        deployment.publish(actor.granted("a.test"));
        deployment
                .admin()
                .deleteRecords(Map.of(
                        new TopicPartition(deployment.topics.actorMutations(), partition),
                        RecordsToDelete.beforeOffset(lost.offset())))
                .all()
                .get();

        Resolver resolver = start("state");

        assertThat(resolver.terminated())
                .failsWithin(TIMEOUT)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(UnusableLogException.class)
                .withMessageContaining("was trimmed: it starts at offset 1, but the resolver needs 0");
        assertThat(resolver.isReady()).isFalse();
    }

    private Resolver start(String stateDir) {
        return deployment.start(dir.resolve(stateDir), new SimpleMeterRegistry());
    }

    private List<ConsumerRecord<byte[], byte[]>> writes(LogPosition until) {
        return deployment.effectiveUntil(until).stream()
                .filter(record -> Deployment.isAbout(actor, record))
                .toList();
    }

    private static HistoryPage history(ActorDirectoryBlockingStub directory, Sample actor) {
        return directory.readHistory(ReadHistoryRequest.newBuilder()
                .setAtespace(actor.name().atespace())
                .setName(actor.name().name())
                .setLimit(20)
                .build());
    }

    private static DescribePastRequest past(Sample actor, HistoryRecord at) {
        return DescribePastRequest.newBuilder()
                .setAtespace(actor.name().atespace())
                .setName(actor.name().name())
                .setTime(at.getLogTime())
                .build();
    }

    private static double partitions(MeterRegistry metrics) {
        return metrics.get("sluice.resolver.partitions").gauge().value();
    }

    private static DescribeActorResponse describe(ActorDirectoryBlockingStub directory, Sample actor, LogPosition at) {
        return directory.describeActor(DescribeActorRequest.newBuilder()
                .setAtespace(actor.name().atespace())
                .setName(actor.name().name())
                .setMinPosition(at.offset())
                .build());
    }

    private static List<ActorDescription> describe(
            ActorDirectoryBlockingStub directory, DescribeActorsRequest.Builder request) {
        return unpack(directory.describeActors(request.build()));
    }

    private static List<ActorDescription> unpack(Iterator<DescribeActorsResponse> pages) {
        return ImmutableList.copyOf(pages).stream()
                .flatMap(response -> response.getActorsList().stream())
                .toList();
    }

    private static List<String> list(ActorDirectoryBlockingStub directory, ListActorsRequest.Builder request) {
        return ImmutableList.copyOf(directory.listActors(request.build())).stream()
                .map(actor -> actor.getAtespace() + "/" + actor.getName())
                .sorted()
                .toList();
    }
}
