package io.sluice.faults;

import static io.sluice.harness.Pipeline.PARTITIONS;
import static io.sluice.harness.Pipeline.RULES;
import static io.sluice.harness.Pipeline.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.ActorState;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Pipeline;
import io.sluice.harness.Program;
import io.sluice.pep.client.Revocation;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ActorDirectoryGrpc.ActorDirectoryBlockingStub;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.resolver.Resolver;
import io.sluice.topics.EffectiveTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * K8: two resolver processes, each a static member and the other's standby. The tests may run in any order; this one
 * needs the fewest restarts.
 */
@Timeout(180)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ResolverFailoverTest {
    private static final Duration AFTER_CLEAN_STOP = Duration.ofSeconds(3);
    private static final Duration AFTER_CRASH = Duration.ofSeconds(15);

    @TempDir
    static Path dir;

    private static Pipeline sluice;
    private static Deployment processes;
    private static Role first;
    private static Role second;

    private interface Fault {
        void inject() throws Exception;
    }

    @BeforeAll
    static void start() throws IOException {
        sluice = new Pipeline(dir, Duration.ofMinutes(1));
        processes = new Deployment(dir, sluice.kafka, PARTITIONS, Program.QUICK_START);
        first = startMember("first");
        second = startMember("second");
    }

    @AfterAll
    static void stop() {
        processes.close();
        sluice.close();
    }

    @Test
    @Order(1)
    void eitherInstanceAnswersForEveryPartition() {
        awaitBoth();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            ScriptedActor actor = sluice.actorIn(partition);
            DescribeActorRequest request = Pipeline.about(actor, sluice.publish(actor.runWith(RULES)));

            ActorDescription described = directory(first).describeActor(request).getActor();

            assertThat(described.getGeneration()).isNotEmpty();
            assertThat(directory(second).describeActor(request).getActor()).isEqualTo(described);
        }
    }

    @Test
    @Order(2)
    void aCleanStopAndTheReturnEachPausePropagationForAtMostThreeSeconds() throws Exception {
        awaitBoth();

        assertPause(
                "a clean stop",
                AFTER_CLEAN_STOP,
                () -> first.program().handle().destroy(),
                () -> !isAlive(first) && resolves(second, PARTITIONS));
        assertPause("the return", AFTER_CLEAN_STOP, first.program()::start, ResolverFailoverTest::isBalanced);
    }

    @Test
    @Order(3)
    void aPausedInstanceThatWakesWritesNothingOfWhatItHeld() throws Exception {
        awaitBoth();
        List<ScriptedActor> actors = actorInEachPartition();
        ActorDirectoryBlockingStub directory = directory(first);

        second.program().pause();
        try {
            // The answer to its last fetch waits in its socket, so it wakes with a grant or a heartbeat to resolve.
            actors.forEach(actor -> sluice.publish(actor.runWith(RULES)));
            for (ScriptedActor actor : actors) {
                assertThat(directory
                                .describeActor(Pipeline.about(actor, sluice.publish(actor.enter(ActorState.SUSPENDED))))
                                .getActor()
                                .getLifecycle()
                                .getState())
                        .isEqualTo("SUSPENDED");
            }
        } finally {
            second.program().resume();
        }
        awaitBoth();

        for (int partition = 0; partition < PARTITIONS; partition++) {
            sluice.deliver(sluice.actorIn(partition).runWith(RULES));
            assertThat(sluice.valuesOf(sluice.topics.effective(), actors.get(partition)))
                    .hasSize(2)
                    .last()
                    .isNull();
            assertThat(sluice.read(sluice.topics.effective(), partition).stream()
                            .map(record -> EffectiveTopic.position(record.headers()))
                            .toList())
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    @Order(4)
    void aCrashAndRestartAsTheSameMemberPausePropagationForAtMostFifteenSeconds() throws Exception {
        awaitBoth();

        assertPause(
                "kill -9 and a restart",
                AFTER_CRASH,
                () -> {
                    first.program().close();
                    first.program().start();
                },
                ResolverFailoverTest::isBalanced);
    }

    @Test
    @Order(5)
    void aCrashPausesPropagationForAtMostFifteenSeconds() throws Exception {
        awaitBoth();

        assertPause("kill -9", AFTER_CRASH, second.program()::close, () -> resolves(first, PARTITIONS));
    }

    @Test
    @Order(6)
    void aMemberWhoseIdIsTakenExitsAndSaysWhy() throws Exception {
        revive(first);
        first.awaitReady();

        try (Resolver usurper = sluice.startResolver(dir.resolve("usurper"), Map.of("group.instance.id", "first"))) {
            assertThat(first.program().awaitExit()).isEqualTo(3);
            assertThat(first.program().output().lines())
                    .anyMatch(line -> line.startsWith("sluice: ") && line.contains("group.instance.id"));

            sluice.deliver(sluice.actorIn(0).runWith(RULES));
            assertThat(usurper.terminated()).isNotDone();
        }
    }

    /** Revokes a lease in every partition, over and over, from before the fault until after it has settled. */
    private static void assertPause(String what, Duration bound, Fault fault, BooleanSupplier settled)
            throws Exception {
        List<ScriptedActor> actors = actorInEachPartition();
        CompletableFuture<Revocation> bystander = sluice.grantAndHold(sluice.actorIn(0));
        CompletableFuture<Revocation> otherBystander = sluice.grantAndHold(sluice.actorIn(1));
        actors.forEach(actor -> sluice.publish(actor.runWith(RULES)));
        List<Duration> pauses = new ArrayList<>();

        pauses.add(revokeAll(actors, fault));
        await().pollInSameThread().atMost(Duration.ofMinutes(2)).until(() -> {
            boolean last = settled.getAsBoolean();
            pauses.add(revokeAll(actors, () -> {}));
            return last;
        });

        Duration longest = pauses.stream().max(Duration::compareTo).orElseThrow();
        System.out.println("The slowest revocation across " + what + " took " + longest.toMillis() + " ms");
        assertThat(longest).isLessThanOrEqualTo(bound);
        assertThat(List.of(bystander, otherBystander)).as("no spurious cuts").noneMatch(CompletableFuture::isDone);
    }

    private static Duration revokeAll(List<ScriptedActor> actors, Fault meanwhile) throws Exception {
        List<CompletableFuture<Revocation>> leases =
                actors.stream().map(sluice::hold).toList();
        long startNanos = System.nanoTime();
        meanwhile.inject();
        actors.forEach(actor -> sluice.publish(actor.allow(RULES)));
        leases.forEach(lease -> assertThat(lease).succeedsWithin(SOON).isEqualTo(Revocation.REPLACED));
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    private static List<ScriptedActor> actorInEachPartition() {
        return IntStream.range(0, PARTITIONS).mapToObj(sluice::actorIn).toList();
    }

    private static Role startMember(String id) throws IOException {
        Path properties = Files.writeString(dir.resolve(id + ".properties"), "group.instance.id=" + id);
        return processes.startResolver("--kafka-config=" + properties);
    }

    private static void awaitBoth() {
        revive(first);
        revive(second);
        first.program().awaitUntil(ResolverFailoverTest::isBalanced);
    }

    private static void revive(Role resolver) {
        if (!isAlive(resolver)) {
            resolver.program().start();
        }
    }

    /** What an instance that has just woken says of itself may be out of date, so both have to agree. */
    private static boolean isBalanced() {
        return resolves(first, 1) && resolves(second, 1);
    }

    private static boolean resolves(Role resolver, int partitions) {
        return resolver.admin().isReady() && resolver.admin().metric("sluice_resolver_partitions") == partitions;
    }

    private static boolean isAlive(Role resolver) {
        return resolver.program().handle().isAlive();
    }

    private static ActorDirectoryBlockingStub directory(Role resolver) {
        return sluice.directory(resolver.address(), processes.transport());
    }
}
