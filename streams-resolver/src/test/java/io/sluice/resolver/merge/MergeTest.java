package io.sluice.resolver.merge;

import static io.sluice.events.ActorState.DELETED;
import static io.sluice.events.ActorState.RESUMING;
import static io.sluice.events.ActorState.RUNNING;
import static io.sluice.events.ActorState.SUSPENDED;
import static io.sluice.resolver.Sample.deletion;
import static io.sluice.resolver.Sample.document;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.resolver.Sample;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MergeTest {
    private final Sample actor = Sample.named("team/agent");
    private final Replay log = new Replay();

    @ParameterizedTest
    @EnumSource(ActorState.class)
    void onlyARunningOrResumingActorHasAPolicy(ActorState state) {
        log.apply(actor.state(1, state, document("default", 1, "a.test")));

        assertThat(log.served != null).isEqualTo(state == RUNNING || state == RESUMING);
    }

    @Test
    void aPolicyNeedsADocumentEvenAnEmptyOne() {
        log.apply(actor.state(1, RUNNING));
        assertThat(log.served.getUid()).isEqualTo("first");
        assertThat(log.generation()).isEmpty();

        log.apply(actor.put(document("default", 1)));
        assertThat(log.generation()).isNotEmpty();

        log.apply(actor.put(deletion("default", 2)));
        assertThat(log.generation()).isEmpty();
    }

    @Test
    void aDocumentMayArriveBeforeItsActor() {
        assertThat(log.apply(actor.put(document("default", 1, "a.test"))).publish())
                .isFalse();
        log.apply(actor.state(1, RUNNING));

        assertThat(log.hosts()).containsExactly("a.test");
    }

    @Test
    void rulesAreTheActorsDocumentsByNameThenItsAtespaces() {
        Replay atespace = new Replay();
        atespace.apply(actor.put(document("all", 1, "shared.test")));
        log.shared = atespace.state.getDocumentsList();

        log.apply(actor.state(1, RUNNING));
        assertThat(log.hosts()).containsExactly("shared.test");

        log.apply(actor.put(document("zeta", 1, "z.test"), document("beta", 1, "c.test", "b.test")));
        assertThat(log.hosts()).containsExactly("c.test", "b.test", "z.test", "shared.test");
    }

    @Test
    void defaultPortsAreFilledIn() {
        log.apply(actor.granted("a.test"));

        assertThat(Sample.rulesOf(log.served).getFirst().getHttp().getPorts().getNumbersList())
                .containsExactly(80);
    }

    @Test
    void eachPartKeepsItsOwnHighestVersion() {
        log.apply(actor.state(5, RUNNING, document("a", 1, "a1.test"), document("b", 3, "b3.test")));
        log.apply(actor.state(4, SUSPENDED, document("a", 2, "a2.test"), document("b", 2, "b2.test")));

        assertThat(log.hosts()).containsExactly("a2.test", "b3.test");
    }

    @Test
    void atEqualVersionsTheLaterRecordWins() {
        log.apply(actor.granted("a.test"));
        String before = log.generation();

        log.apply(actor.put(document("default", 1, "b.test")));
        assertThat(log.hosts()).containsExactly("b.test");
        assertThat(log.generation()).isNotEqualTo(before);

        log.apply(actor.state(1, SUSPENDED));
        assertThat(log.served).isNull();
    }

    @Test
    void aDeletedActorIsDeadAtEveryVersion() {
        log.apply(actor.state(5, RUNNING, document("default", 1, "a.test")));
        log.apply(actor.state(2, DELETED));
        assertThat(log.served).isNull();

        assertThat(log.apply(actor.state(9, RUNNING)).changed()).isFalse();
    }

    @Test
    void aDeletedDocumentIsDeadAtEveryVersionButItsNameIsFree() {
        log.apply(actor.state(1, RUNNING, document("default", 5, "a.test")));
        log.apply(actor.put(deletion("default", 2)));
        log.apply(actor.put(document("default", 9, "b.test")));
        assertThat(log.hosts()).isEmpty();

        log.apply(actor.put(DocumentChange.put(
                "default", new Uid("again"), Sample.START.plusSeconds(1), 1, Sample.rules("c.test"))));
        log.apply(actor.put(deletion("default", 10)));
        assertThat(log.hosts()).containsExactly("c.test");
    }

    @Test
    void aNamesakeReplacesItsPredecessorInOneStepAndInheritsNothing() {
        log.apply(actor.granted("a.test"));
        log.apply(actor.namesake("second", 1).state(1, RUNNING));

        assertThat(log.served.getUid()).isEqualTo("second");
        assertThat(log.generation()).isEmpty();
    }

    @Test
    void aDeletedNamesakeStillKillsItsPredecessor() {
        log.apply(actor.namesake("second", 1).state(1, DELETED));

        assertThat(log.apply(actor.granted("a.test")).changed()).isFalse();
    }

    @Test
    void aDeadUidCannotReturnWithALaterCreationTime() {
        log.apply(actor.granted("a.test"));
        log.apply(actor.namesake("second", 1).granted("b.test"));
        log.apply(actor.namesake("first", 2).granted("a.test"));

        assertThat(log.served.getUid()).isEqualTo("second");
    }

    @Test
    void theGreaterUidWinsATieInCreationTime() {
        log.apply(actor.namesake("b", 0).granted("b.test"));
        log.apply(actor.namesake("a", 0).granted("a.test"));
        assertThat(log.served.getUid()).isEqualTo("b");

        log.apply(actor.namesake("c", 0).granted("c.test"));
        assertThat(log.served.getUid()).isEqualTo("c");
    }

    @Test
    void markersLastSevenDaysOfLogTime() {
        log.apply(actor.state(1, RUNNING, deletion("default", 2)));
        log.pass(Markers.LIFETIME);
        log.apply(actor.put(document("default", 1, "a.test")));
        assertThat(log.hosts()).isEmpty();

        log.pass(Duration.ofMillis(1));
        log.apply(actor.at(log.logTime).state(2, RUNNING));
        assertThat(log.state.getDocumentsList()).isEmpty();

        log.apply(actor.at(log.logTime).state(3, DELETED));
        long death = log.logTime.toEpochMilli();
        assertThat(Markers.expire(log.state, death + Markers.LIFETIME.toMillis()))
                .isEqualTo(log.state);
        assertThat(Markers.expire(log.state, death + Markers.LIFETIME.toMillis() + 1)
                        .getUid())
                .isEmpty();
    }

    @Test
    void finishingAResumeKeepsTheGenerationAndAddsTheBinding() {
        log.apply(actor.state(1, RESUMING, document("default", 1, "a.test")));
        String resuming = log.generation();
        assertThat(log.apply(actor.on("10.0.0.1", 2, RESUMING)).publish()).isFalse();
        assertThat(log.served.hasBinding()).isFalse();

        log.apply(actor.on("10.0.0.1", 3, RUNNING));
        assertThat(log.generation()).isEqualTo(resuming);
        assertThat(log.served.getBinding().getWorkerAddress()).isEqualTo("10.0.0.1");
        assertThat(log.served.getBinding().getActorVersion()).isEqualTo(3);
    }

    @Test
    void movingToAnotherWorkerStartsAGenerationEvenByWayOfNoWorker() {
        log.apply(actor.on("10.0.0.1", 1, RUNNING, document("default", 1, "a.test")));
        String first = log.generation();
        log.apply(actor.state(2, RESUMING));
        assertThat(log.generation()).isEqualTo(first);

        log.apply(actor.on("10.0.0.2", 3, RUNNING));
        assertThat(log.generation()).isNotEmpty().isNotEqualTo(first);
    }

    @Test
    void runningAgainStartsAGeneration() {
        log.apply(actor.granted("a.test"));
        String first = log.generation();
        log.apply(actor.state(2, SUSPENDED));
        log.apply(actor.state(3, RUNNING));

        assertThat(log.generation()).isNotEmpty().isNotEqualTo(first);
    }

    @Test
    void aSuspensionThatArrivesAfterTheNextResumeCutsNothing() {
        log.apply(actor.granted("a.test"));
        String first = log.generation();
        log.apply(actor.state(3, RUNNING));
        log.apply(actor.state(2, SUSPENDED));

        assertThat(log.generation()).isEqualTo(first);
    }

    @Test
    void aNewVersionOfTheSameRulesStartsAGeneration() {
        log.apply(actor.granted("a.test"));
        String first = log.generation();
        log.apply(actor.put(document("default", 2, "a.test")));

        assertThat(log.generation()).isNotEmpty().isNotEqualTo(first);
    }

    @Test
    void theDigestIsTheSameInEveryRelease() {
        log.apply(actor.granted("a.test"));

        assertThat(log.generation()).isEqualTo("726d0bc73cb4f241dda9a86aa6995799");
    }
}
