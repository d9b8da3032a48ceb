package io.sluice.rebuild;

import static io.sluice.events.ActorState.SUSPENDED;
import static io.sluice.harness.Pipeline.RULES;
import static io.sluice.rebuild.Stack.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.harness.Outcome;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.Refusal;
import io.sluice.rebuild.Stack.Result;
import io.sluice.rebuild.Stack.Site;
import io.sluice.resolver.Resolver;
import io.sluice.resolver.rebuild.Rebuild;
import io.sluice.resolver.rebuild.RebuildListener;
import io.sluice.resolver.rebuild.RebuildRefusedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class RebuildTest {
    @TempDir
    Path dir;

    private Stack stack;

    @BeforeEach
    void createTopics() {
        stack = new Stack(dir);
    }

    @AfterEach
    void stop() {
        stack.close();
    }

    @Test
    void aRebuildServesNoHistoricalGrantCutsNothingAndLetsRevocationsThrough() throws Exception {
        ScriptedActor steady = running("steady");
        ScriptedActor duringReplay = running("during-replay");
        ScriptedActor duringHandover = running("during-handover");
        ScriptedActor historical = running("historical");
        stack.misplace(historical.enter(SUSPENDED));
        stack.publishRaw(0, "no name".getBytes(UTF_8), new byte[1]);
        Resolver resolver = stack.startResolver();
        Site connected = stack.startSite("connected");
        until(() -> admission(connected, historical) == Refusal.NO_POLICY);
        Lease untouched = lease(connected, steady);
        List<Site> sites = new ArrayList<>(List.of(connected));
        String history = history(resolver, historical);
        assertThat(history).contains("created, running", "suspended");

        int epoch = Rebuild.run(stack.kafka, dir.resolve("work"), new RebuildListener() {
            @Override
            public void replayed(long offsets, long end) {
                if (sites.size() == 1) {
                    revokeThenStartCold(duringReplay);
                }
            }

            @Override
            public void published(int epoch) {
                revokeThenStartCold(duringHandover);
            }

            private void revokeThenStartCold(ScriptedActor actor) {
                revoke(actor, connected);
                Site cold = stack.startSite("cold" + sites.size());
                sites.add(cold);
                assertThat(admission(cold, historical)).isInstanceOf(Refusal.class);
                assertThat(admission(cold, actor)).isInstanceOf(Refusal.class);
                assertThat(lease(cold, steady).generation()).isEqualTo(untouched.generation());
            }
        });

        stack.assertOnlyEpoch(epoch);
        assertThat(sites).hasSize(3).allSatisfy(site -> {
            until(() -> site.epoch() == epoch && site.edge().isReady());
            assertThat(List.of(historical, duringReplay, duringHandover))
                    .allMatch(actor -> admission(site, actor) instanceof Refusal);
        });
        // A new grant proves that the client has come back to its edge, and has had its old names answered.
        ScriptedActor later = running("later");
        until(() -> admission(connected, later) instanceof Lease);
        assertThat(untouched.isValid()).isTrue();
        revoke(steady, connected);
        assertThat(stack.copiesIn(stack.topics.actorMutations())).isEqualTo(1);
        assertThat(stack.copiesIn(stack.topics.rejected())).isEqualTo(1);
        assertThat(resolver.isReady()).isTrue();
        assertThat(stack.admin.check()).isEmpty();
        until(() -> !dir.resolve("connected/effective").toFile().exists());
        assertThat(dir.resolve("resolver").resolve(stack.topics.resolverApplication()))
                .doesNotExist();
        assertThat(history(resolver, historical)).isEqualTo(history);
    }

    // K2
    @Test
    void aRecreatedEffectiveTopicGrantsNothingAndARebuildRecoversItWithResolversDown() throws Exception {
        ScriptedActor steady = running("steady");
        ScriptedActor revoked = running("revoked");
        Resolver resolver = stack.startResolver();
        Site site = stack.startSite("edge");
        Lease before = lease(site, steady);
        Lease doomed = lease(site, revoked);
        resolver.close();
        stack.operator
                .deleteTopics(List.of(stack.topics.effective(), stack.topics.resolverChangelog()))
                .all()
                .get();
        until(() -> stack.admin.epochAdmin().existing().isEmpty());
        assertThat(stack.sluice("topics").output()).contains("does not exist", "`sluice rebuild`");
        stack.operator
                .createTopics(List.of(new NewTopic(stack.topics.effective(), Stack.PARTITIONS, (short) 1)
                        .configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        until(() -> site.meters().find("sluice.edge.rebuilds").counter() != null);
        stack.misplace(revoked.enter(SUSPENDED));

        Result result = stack.sluice("rebuild");

        assertThat(result.output()).contains("Replaying", "100%", "No resolver is running", "Rebuilt.");
        assertThat(result.exitCode()).isZero();
        until(() -> !doomed.isValid());
        assertThat(before.isValid()).isTrue();
        stack.startResolver();
        revoke(steady, site);
    }

    @Test
    void aTrimmedLogIsRefusedBeforeAnythingChanges() throws Exception {
        LogPosition first = stack.publish(new ScriptedActor(ActorName.parse("team/a")).runWith(RULES));
        TopicPartition partition = new TopicPartition(stack.topics.actorMutations(), first.partition());
        stack.operator
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(first.offset())))
                .all()
                .get();

        assertRefused("was trimmed: partition " + first.partition() + " starts at offset 1");
    }

    // K5
    @Test
    void aLogWithAddedPartitionsIsRefused() throws Exception {
        stack.operator
                .createPartitions(Map.of(stack.topics.actorMutations(), NewPartitions.increaseTo(3)))
                .all()
                .get();
        until(() -> stack.admin.describeLog().partitionCount() == 3);

        assertRefused("has 3 partitions", stack.topics.effective() + "=2");
    }

    // K5
    @Test
    void partitionsAddedToEveryTopicAreNoticedFromTheLogItself() throws Exception {
        running("steady");
        stack.startResolver().close();
        Map<String, NewPartitions> grown = Stream.of(
                        stack.topics.actorMutations(),
                        stack.topics.effective(),
                        stack.topics.resolverChangelog(),
                        stack.topics.rejected())
                .collect(Collectors.toMap(name -> name, name -> NewPartitions.increaseTo(3)));
        stack.operator.createPartitions(grown).all().get();
        until(() -> stack.admin.describeLog().partitionCount() == 3
                && stack.admin.check().isEmpty());

        Result result = stack.sluice("rebuild");

        assertThat(result.output()).contains("has 3 partitions, but its Actors were placed over 2");
        assertThat(result.exitCode()).isEqualTo(1);
        stack.assertOnlyEpoch(1);
    }

    @Test
    void aResolverStartedInTheOverlapStillServesTheOldEpoch() throws Exception {
        running("steady");
        stack.startResolver().close();

        Rebuild.run(stack.kafka, dir.resolve("work"), new RebuildListener() {
            @Override
            public void published(int epoch) {
                stack.startResolver();
                until(() -> stack.admin.epochAdmin().hasResolvers(1)
                        && stack.admin.epochAdmin().hasResolvers(epoch));
            }
        });

        stack.assertOnlyEpoch(2);
    }

    @Test
    void anInterruptedRebuildLeavesTheOldEpochInForceAndOfTwoLaterOnesTheFirstToFinishWins() {
        running("steady");
        assertThatThrownBy(() -> Rebuild.run(stack.kafka, dir.resolve("interrupted"), new RebuildListener() {
                    @Override
                    public void replayed(long offsets, long end) {
                        if (offsets > 0) {
                            Thread.currentThread().interrupt();
                        }
                    }
                }))
                .isInstanceOf(InterruptedException.class);
        stack.assertOnlyEpoch(1);
        // What a rebuild that was killed leaves behind.
        stack.admin.createEpoch(5);

        assertThatThrownBy(() -> Rebuild.run(stack.kafka, dir.resolve("overtaken"), new RebuildListener() {
                    @Override
                    public void started(int epoch) {
                        assertThat(stack.sluice("rebuild").exitCode()).isZero();
                    }
                }))
                .isInstanceOf(RebuildRefusedException.class)
                .hasMessageContaining("another rebuild finished first");
        stack.assertOnlyEpoch(7);
    }

    private void assertRefused(String... reason) {
        List<Long> logEnds = stack.admin.logEnds();

        Result result = stack.sluice("rebuild");

        assertThat(result.output()).contains(reason).hasLineCount(1);
        assertThat(result.exitCode()).isEqualTo(1);
        stack.assertOnlyEpoch(1);
        assertThat(stack.admin.logEnds()).isEqualTo(logEnds);
    }

    private static String history(Resolver resolver, ScriptedActor actor) {
        String address = "--resolver=localhost:" + resolver.address().getPort();
        return Outcome.of(List.of("history", actor.identity().name().toString(), address, "--insecure"))
                .succeeded();
    }

    private ScriptedActor running(String name) {
        ScriptedActor actor = new ScriptedActor(new ActorName("team", name));
        stack.publish(actor.runWith(RULES));
        return actor;
    }

    private void revoke(ScriptedActor actor, Site site) {
        Lease lease = lease(site, actor);
        stack.publish(actor.enter(SUSPENDED));
        until(() -> !lease.isValid());
    }

    private static Lease lease(Site site, ScriptedActor actor) {
        Admission admission = admission(site, actor);
        assertThat(admission).isInstanceOf(Lease.class);
        return (Lease) admission;
    }

    private static Admission admission(Site site, ScriptedActor actor) {
        return site.client()
                .acquire(actor.identity(), revocation -> {})
                .orTimeout(20, SECONDS)
                .join();
    }
}
