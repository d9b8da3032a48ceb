package io.sluice.cli.client;

import static io.sluice.events.ActorState.DELETED;
import static io.sluice.events.ActorState.RUNNING;
import static io.sluice.events.ActorState.SUSPENDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.util.Timestamps;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.cli.CommandException;
import io.sluice.cli.input.Intent;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.LifecycleDescription;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ActorPlanTest {
    private static final ActorName NAME = ActorName.parse("shop/agent");
    private static final Instant NOW = Instant.parse("2027-01-04T10:00:00Z");
    private static final Provenance BY = new Provenance("cli", "", NOW);

    /** The Actor and its document came from a machine whose clock is an hour ahead of ours. */
    private static final Instant CREATED = NOW.plusSeconds(3600);

    private static final Uid UID = new Uid("u2");
    private static final List<EgressRule> RULES = rules("a.test");

    private final ActorDescription.Builder present = ActorDescription.newBuilder()
            .setUid(UID.value())
            .addDeadUids("u1")
            .setCreateTime(Timestamps.fromMillis(CREATED.toEpochMilli()))
            .setLifecycle(LifecycleDescription.newBuilder()
                    .setVersion(5)
                    .setState("RUNNING")
                    .setWorkerAddress("10.0.0.1")
                    .setWorkerSpiffeId("spiffe://test/worker"))
            .addDocuments(DocumentDescription.newBuilder()
                    .setName("default")
                    .setUid("d1")
                    .setCreateTime(Timestamps.fromMillis(CREATED.toEpochMilli()))
                    .setVersion(3)
                    .addAllRules(RULES));

    @Test
    void aMutationIsMadeAfterAnUnreadableRecordEvenIfThisClockIsBehind() {
        Instant logged = NOW.plusSeconds(5);
        present.clear().setDoubtTime(Timestamps.fromMillis(logged.toEpochMilli()));

        assertThat(next(Intent.create(NAME, UID)).provenance().time()).isEqualTo(logged.plusMillis(1));
    }

    @Test
    void aNewActorIsSuspendedAtVersionOne() {
        present.clear();

        Mutation created = next(Intent.create(NAME, UID));

        assertThat(created.actor().uid()).isEqualTo(UID);
        assertThat(created.createdAt()).isEqualTo(NOW);
        assertThat(created.lifecycle()).isEqualTo(new Lifecycle(1, SUSPENDED, null));
    }

    @Test
    void whatIsAlreadyTrueNeedsNoMutation() {
        assertThat(next(Intent.create(NAME, UID))).isNull();
        assertThat(next(Intent.enter(NAME, RUNNING, null))).isNull();
        assertThat(next(Intent.enter(NAME, RUNNING, "10.0.0.1"))).isNull();
        assertThat(next(Intent.setDocument(NAME, "default", RULES))).isNull();
        assertThat(next(entry(UID, RUNNING, Map.of("default", RULES), Set.of("absent"))))
                .isNull();
    }

    @Test
    void aChangeCarriesOnlyThePartThatChanged() {
        Mutation policy = next(entry(null, RUNNING, Map.of("default", rules("b.test")), Set.of()));
        Mutation suspension = next(entry(null, SUSPENDED, Map.of("default", RULES), Set.of()));

        assertThat(policy.createdAt()).isEqualTo(CREATED);
        assertThat(policy.lifecycle()).isNull();
        assertThat(policy.documents())
                .containsExactly(DocumentChange.put("default", new Uid("d1"), CREATED, 4, rules("b.test")));
        assertThat(suspension.lifecycle()).isEqualTo(new Lifecycle(6, SUSPENDED, null));
        assertThat(suspension.documents()).isEmpty();
    }

    @Test
    void aResumingActorKeepsItsWorkerUnlessGivenAnother() {
        present.getLifecycleBuilder().setState("RESUMING");

        assertThat(next(Intent.enter(NAME, RUNNING, null)).lifecycle())
                .isEqualTo(new Lifecycle(6, RUNNING, new Worker("10.0.0.1", "spiffe://test/worker")));
        assertThat(next(Intent.enter(NAME, RUNNING, "10.0.0.2")).lifecycle())
                .isEqualTo(new Lifecycle(6, RUNNING, new Worker("10.0.0.2", "")));
    }

    @Test
    void aRecreatedActorIsLaterThanItsPredecessorAndInheritsNothing() {
        ActorPlan plan = new ActorPlan(NAME, present.build());

        assertThat(plan.next(Intent.enter(NAME, DELETED, null), BY).lifecycle())
                .isEqualTo(new Lifecycle(6, DELETED, null));
        assertThat(plan.next(Intent.enter(NAME, DELETED, null), BY)).isNull();
        Mutation second = plan.next(entry(null, RUNNING, Map.of("default", RULES), Set.of()), BY);
        plan.next(Intent.enter(NAME, DELETED, null), BY);
        Mutation third = plan.next(Intent.create(NAME, null), BY);

        assertThat(second.actor().uid()).isNotIn(UID, third.actor().uid());
        assertThat(second.createdAt()).isAfter(CREATED).isBefore(third.createdAt());
        assertThat(second.lifecycle()).isEqualTo(new Lifecycle(1, RUNNING, null));
        assertThat(second.documents()).extracting(DocumentChange::version).containsExactly(1L);
    }

    @Test
    void aRecreatedDocumentIsLaterThanItsPredecessor() {
        ActorPlan plan = new ActorPlan(NAME, present.build());

        assertThat(plan.next(Intent.deleteDocument(NAME, "default"), BY).documents())
                .containsExactly(DocumentChange.delete("default", new Uid("d1"), CREATED, 4));
        assertThat(plan.next(Intent.deleteDocument(NAME, "default"), BY)).isNull();
        DocumentChange again = plan.next(Intent.setDocument(NAME, "default", List.of()), BY)
                .documents()
                .getFirst();

        assertThat(again.uid()).isNotEqualTo(new Uid("d1"));
        assertThat(again.createdAt()).isAfter(CREATED);
        assertThat(again.version()).isEqualTo(1);
    }

    @Test
    void aLiveActorIsNeverReplacedOrChangedUnderAnotherUid() {
        assertRefused(Intent.create(NAME, null), "already exists");
        assertRefused(Intent.create(NAME, new Uid("u3")), "already exists");
        assertRefused(entry(new Uid("u3"), DELETED, Map.of(), Set.of()), "file:1: Actor shop/agent already exists");
        assertThat(next(entry(new Uid("u1"), DELETED, Map.of(), Set.of()))).isNull();
    }

    @Test
    void aDeadUidIsNotUsedAgain() {
        present.getLifecycleBuilder().setState("DELETED");

        assertRefused(Intent.create(NAME, UID), "cannot be used again");
        assertRefused(Intent.create(NAME, new Uid("u1")), "cannot be used again");
    }

    @Test
    void aCommandRefusesWhatDoesNotExist() {
        assertRefused(Intent.deleteDocument(NAME, "extra"), "no policy document named extra");
        present.getLifecycleBuilder().setState("DELETED");
        assertRefused(Intent.setDocument(NAME, "default", RULES), "there is no Actor");
        present.clear();
        assertRefused(Intent.enter(NAME, RUNNING, null), "there is no Actor");
        assertRefused(Intent.enter(NAME, DELETED, null), "there is no Actor");
        assertThat(next(entry(null, DELETED, Map.of(), Set.of()))).isNull();
    }

    @Test
    void aSpoiledPartIsRestatedEvenIfItLooksTheSame() {
        present.getRejectionBuilder().setLifecycleSpoiled(true).addSpoiledDocuments("default");

        Mutation mended = next(entry(null, RUNNING, Map.of("default", RULES), Set.of()));

        assertThat(mended.lifecycle())
                .isEqualTo(new Lifecycle(6, RUNNING, new Worker("10.0.0.1", "spiffe://test/worker")));
        assertThat(mended.documents()).extracting(DocumentChange::version).containsExactly(4L);
    }

    @Test
    void creatingAnActorWhoseDocumentsArrivedFirstKeepsThem() {
        present.clearLifecycle();

        Mutation created = next(Intent.create(NAME, UID));

        assertThat(created.createdAt()).isEqualTo(CREATED);
        assertThat(created.lifecycle()).isEqualTo(new Lifecycle(1, SUSPENDED, null));
    }

    @Test
    void documentsThatAreTooLargeTogetherAreRefused() {
        List<EgressRule> large = rules("a".repeat(300_000));
        present.getDocumentsBuilder(0).addAllRules(large);

        assertThat(next(Intent.setDocument(NAME, "default", large))).isNotNull();
        assertThatThrownBy(() -> next(Intent.setDocument(NAME, "extra", large)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("together");
    }

    @Test
    void aPlanHoldsOnlyIfItsOwnChangeWon() {
        ActorPlan plan = new ActorPlan(NAME, present.build());
        plan.next(Intent.setDocument(NAME, "default", rules("b.test")), BY);
        assertThat(plan.holdsIn(present.build())).as("another writer's rules").isFalse();

        present.getDocumentsBuilder(0).clearRules().addAllRules(rules("b.test"));
        present.getLifecycleBuilder().setState("SUSPENDED");
        assertThat(plan.holdsIn(present.build())).as("a change to another part").isTrue();

        plan.next(Intent.enter(NAME, RUNNING, null), BY);
        assertThat(plan.holdsIn(present.build())).as("another writer's state").isFalse();

        present.getLifecycleBuilder().setState("RUNNING");
        assertThat(plan.holdsIn(present.build())).isTrue();
        assertThat(plan.holdsIn(present.setUid("u3").build())).as("a namesake").isFalse();
    }

    private Mutation next(Intent intent) {
        return new ActorPlan(NAME, present.build()).next(intent, BY);
    }

    private void assertRefused(Intent intent, String reason) {
        assertThatThrownBy(() -> next(intent))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        CommandException.class, e -> assertThat(e.exitCode()).isEqualTo(1));
    }

    private static Intent entry(Uid uid, ActorState state, Map<String, List<EgressRule>> put, Set<String> delete) {
        return new Intent("file:1", NAME, Intent.Presence.EITHER, uid, state, null, put, delete);
    }

    private static List<EgressRule> rules(String hostname) {
        return List.of(EgressRule.newBuilder()
                .setHttp(HttpRule.newBuilder().addHostnames(hostname))
                .build());
    }
}
