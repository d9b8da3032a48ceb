package io.sluice.resolver.merge;

import static io.sluice.events.ActorState.DELETED;
import static io.sluice.events.ActorState.RUNNING;
import static io.sluice.events.ActorState.SUSPENDED;
import static io.sluice.resolver.Sample.INVALID_HOST;
import static io.sluice.resolver.Sample.deletion;
import static io.sluice.resolver.Sample.document;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Limits;
import io.sluice.events.DocumentChange;
import io.sluice.events.Mutation;
import io.sluice.resolver.Sample;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** K6: bad input fails closed, for its own Actor and until it is mended. */
class BadInputTest {
    private final Sample actor = Sample.named("team/agent");
    private final Replay log = new Replay();

    @BeforeEach
    void grant() {
        log.apply(actor.granted("a.test"));
    }

    @Test
    void aBadDocumentGrantsNothingUntilThatDocumentIsRestated() {
        Step bad = log.apply(actor.put(document("default", 2, INVALID_HOST)));
        assertThat(bad.rejection()).startsWith("documents[0].rules[0].http.hostnames[0]: ");
        assertThat(log.served).isNull();

        log.apply(actor.granted("a.test"));
        log.apply(actor.state(2, RUNNING, document("other", 1, "o.test")));
        assertThat(log.served).isNull();
        assertThat(Parts.spoiledDocuments(log.state)).containsExactly("default");

        log.apply(actor.put(document("default", 3, "b.test")));
        assertThat(log.hosts()).containsExactly("b.test", "o.test");
        assertThat(log.state.hasRejection()).isFalse();
    }

    @Test
    void deletingABadDocumentMendsTheActor() {
        log.apply(actor.put(document("extra", 1, INVALID_HOST)));
        log.apply(actor.put(deletion("extra", 2)));

        assertThat(log.hosts()).containsExactly("a.test");
    }

    @Test
    void aRevocationBesideABadPartIsNotLost() {
        log.apply(actor.state(2, SUSPENDED, document("default", 2, INVALID_HOST)));
        log.apply(actor.put(document("default", 3, "b.test")));

        assertThat(log.state.hasRejection()).isFalse();
        assertThat(log.served).isNull();
    }

    @Test
    void aBadLifecycleGrantsNothingUntilTheLifecycleIsRestated() {
        assertThat(log.apply(actor.on("not an address", 2, RUNNING)).rejection())
                .startsWith("lifecycle.worker.address: ");
        log.apply(actor.state(1, RUNNING, document("default", 2, "b.test")));
        assertThat(log.served).isNull();

        log.apply(actor.state(2, RUNNING));
        assertThat(log.hosts()).containsExactly("b.test");
    }

    @Test
    void aDuplicateOfAMendedRecordCutsNothing() {
        Mutation bad = actor.put(document("default", 2, INVALID_HOST));
        log.apply(bad);
        log.apply(actor.put(document("default", 3, "b.test")));

        Step again = log.apply(bad);
        assertThat(again.rejection()).isNotNull();
        assertThat(again.changed()).isFalse();
    }

    @Test
    void aRecordWithNoUsableVersionSpoilsEveryPart() {
        log.apply(actor.state(0, SUSPENDED));

        assertThat(log.served).isNull();
        assertThat(Parts.isLifecycleSpoiled(log.state)).isTrue();
        assertThat(Parts.spoiledDocuments(log.state)).containsExactly("default");
    }

    @Test
    void afterGarbageEveryPartMustBeRestatedAndADuplicateDoesNotCount() {
        log.garbage();
        log.apply(actor.granted("a.test"));
        assertThat(log.served).isNull();

        log.apply(fresh(actor).state(2, RUNNING));
        assertThat(log.served).isNull();

        log.apply(fresh(actor).put(document("default", 2, "b.test")));
        assertThat(log.hosts()).containsExactly("b.test");
    }

    @Test
    void aRecordMadeBeforeTheGarbageMendsNothingAtAnyVersion() {
        log.garbage();
        log.apply(actor.state(2, RUNNING, document("default", 2, "b.test"), document("extra", 1, "c.test")));

        assertThat(log.served).isNull();
        assertThat(Parts.isLifecycleSpoiled(log.state)).isTrue();
        assertThat(Parts.spoiledDocuments(log.state)).containsExactly("default", "extra");

        log.apply(fresh(actor).state(3, RUNNING, document("default", 3, "d.test"), deletion("extra", 2)));
        assertThat(log.hosts()).containsExactly("d.test");
    }

    @Test
    void garbageThatIsTheFirstRecordOfANameOutranksALateGrant() {
        Replay unknown = new Replay();
        unknown.garbage();
        unknown.apply(actor.granted("a.test"));

        assertThat(unknown.served).isNull();
        assertThat(unknown.state.getRejection().getReason()).isEqualTo("value: garbage");

        unknown.apply(fresh(actor).granted("a.test"));
        assertThat(unknown.hosts()).containsExactly("a.test");
    }

    @Test
    void garbageOutranksTheLateGrantOfANamesakeEvenAfterADeletion() {
        log.garbage();
        log.apply(actor.namesake("second", 0).granted("b.test"));
        assertThat(log.served).isNull();

        log.apply(actor.namesake("second", 0).state(2, DELETED));
        log.pass(Duration.ofDays(6));
        Mutation overtaken = actor.namesake("third", 1).at(log.logTime).granted("c.test");
        log.garbage();
        assertThat(log.state.hasRejection()).isFalse();

        log.pass(Duration.ofDays(2));
        log.apply(overtaken);
        assertThat(log.served).isNull();
    }

    @Test
    void aRecordMadeBeforeTheGarbageGrantsNothingAfterTheMendEither() {
        log.garbage();
        log.apply(fresh(actor).state(2, RUNNING, document("default", 2, "mended.test")));

        log.apply(actor.put(document("default", 2, "late.test")));
        assertThat(log.hosts()).containsExactly("mended.test");

        log.apply(actor.put(document("default", 3, "late.test")));
        assertThat(log.served).isNull();
        assertThat(log.state.getRejection().getReason()).isEqualTo("value: garbage");
    }

    @Test
    void aProducersFastClockDoesNotDelayTheMend() {
        log.apply(actor.at(log.logTime.plusSeconds(3600)).state(2, RUNNING));
        log.garbage();
        log.apply(fresh(actor).state(3, RUNNING, document("default", 2, "b.test")));

        assertThat(log.hosts()).containsExactly("b.test");
    }

    @Test
    void afterGarbageAFreshRecordMayRestateTheSameVersions() {
        log.garbage();
        log.apply(actor.at(log.logTime.plusSeconds(1)).granted("a.test"));

        assertThat(log.hosts()).containsExactly("a.test");
    }

    @Test
    void aProducersFastClockDoesNotMakeItsDuplicateFresh() {
        Mutation early = actor.at(log.logTime.plusSeconds(60)).state(2, RUNNING, document("default", 2, "b.test"));
        log.apply(early);
        log.garbage();
        log.apply(early);

        assertThat(log.served).isNull();
    }

    @Test
    void garbageDoesNotPassToALaterNamesake() {
        log.garbage();
        Sample second = fresh(actor.namesake("second", 1));
        log.apply(second.put(document("default", 1, "b.test")));
        assertThat(log.state.hasRejection()).isFalse();

        log.apply(second.state(1, RUNNING));
        assertThat(log.hosts()).containsExactly("b.test");
    }

    @Test
    void aLateRecordCannotRaiseAnActorWhoseMarkerHasExpired() {
        log.apply(actor.state(2, DELETED));
        log.pass(Markers.LIFETIME.plusMillis(1));

        assertThat(log.apply(actor.granted("a.test")).rejection()).contains("more than 7 days");
        assertThat(log.served).isNull();
    }

    @Test
    void aLateChangeRevokesButALateDuplicateCutsNothing() {
        log.pass(Duration.ofDays(8));
        Step duplicate = log.apply(actor.granted("a.test"));
        assertThat(duplicate.rejection()).isNotNull();
        assertThat(log.hosts()).containsExactly("a.test");

        log.apply(actor.put(document("default", 2, "b.test")));
        assertThat(log.served).isNull();
    }

    @Test
    void aLateDeletionIsFinal() {
        log.pass(Duration.ofDays(8));
        log.apply(actor.put(deletion("default", 1)));
        log.apply(actor.at(log.logTime).granted("a.test"));

        assertThat(log.hosts()).isEmpty();
    }

    @Test
    void theDocumentThatOverfillsAnActorIsRejected() {
        Step step;
        int count = 0;
        do {
            step = log.apply(actor.put(large("large-" + count++)));
            assertThat(log.state.getSerializedSize()).isLessThan(Limits.MAX_RECORD_BYTES);
        } while (step.rejection() == null);
        assertThat(step.rejection()).contains("would take more than");
        assertThat(log.served).isNull();

        log.apply(actor.put(deletion("large-" + (count - 1), 2)));
        assertThat(log.served.getSerializedSize()).isBetween(400 * 1024, Limits.MAX_RECORD_BYTES);
    }

    @Test
    void tooManyDocumentsToRememberSpoilEveryPart() {
        log.apply(actor.put(IntStream.range(0, 20_000)
                .mapToObj(i -> document("document-" + i, 1))
                .toArray(DocumentChange[]::new)));

        assertThat(log.served).isNull();
        assertThat(log.state.getDocumentsCount()).isEqualTo(1);
    }

    @Test
    void aPolicyThatSharedDocumentsMakeTooLargeGrantsNothing() {
        DocumentChange[] half =
                IntStream.range(0, 6).mapToObj(i -> large("large-" + i)).toArray(DocumentChange[]::new);
        log.apply(actor.put(half));
        assertThat(log.generation()).isNotEmpty();

        log.shared = log.state.getDocumentsList();
        log.apply(actor.state(2, RUNNING));
        assertThat(log.generation()).isEmpty();
        assertThat(log.hosts()).isEmpty();
    }

    private Sample fresh(Sample sample) {
        return sample.at(log.logTime.plusMillis(1));
    }

    /** About 50 KiB. */
    private static DocumentChange large(String name) {
        String suffix = ("." + "x".repeat(60)).repeat(3);
        return document(
                name, 1, IntStream.range(0, 256).mapToObj(i -> "h" + i + suffix).toArray(String[]::new));
    }
}
