package io.sluice.resolver.merge;

import static io.sluice.events.ActorState.DELETED;
import static io.sluice.events.ActorState.RUNNING;
import static io.sluice.resolver.Sample.document;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.proto.state.StoredActor;
import io.sluice.resolver.Sample;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BlockTest {
    private final Replay log = new Replay();
    private final Sample actor = Sample.named("team/agent");

    @Test
    void aBlockRemovesThePolicyAndLeavesTheBindingWhateverTheSourceSays() {
        log.apply(actor.on("10.0.0.1", 1, RUNNING, document("default", 1, "a.test")));

        log.block("ann");
        assertThat(log.generation()).isEmpty();
        log.apply(actor.on("10.0.0.2", 2, RUNNING, document("default", 2, "b.test")));

        assertThat(log.generation()).isEmpty();
        assertThat(log.hosts()).isEmpty();
        assertThat(log.served.getBinding().getWorkerAddress()).isEqualTo("10.0.0.2");
        log.unblock();
        assertThat(log.hosts()).containsExactly("b.test");
    }

    @Test
    void eachUnblockGivesANewGeneration() {
        log.apply(actor.granted("a.test"));
        Set<String> generations = new HashSet<>(Set.of(log.generation()));

        for (int i = 0; i < 3; i++) {
            log.block("ann");
            log.unblock();
            generations.add(log.generation());
        }

        assertThat(generations).hasSize(4).doesNotContain("");
    }

    @Test
    void repeatsChangeNothing() {
        log.apply(actor.granted("a.test"));

        assertThat(log.unblock().changed()).isFalse();
        log.block("ann");
        assertThat(log.block("bob").changed()).isFalse();
        assertThat(log.state.getBlock().getAuthor()).isEqualTo("ann");
        log.unblock();
        assertThat(log.unblock().changed()).isFalse();
    }

    @Test
    void aBlockPrecedesItsActorAndOutlivesNamesakesDeletionAndMarkers() {
        log.block("ann");
        log.apply(actor.granted("a.test"));
        assertThat(log.hosts()).isEmpty();

        Sample second = actor.namesake("second", 1);
        log.apply(second.granted("b.test"));
        assertThat(log.hosts()).isEmpty();

        log.apply(second.state(2, DELETED));
        log.garbage();
        log.pass(Markers.LIFETIME.plusDays(1));
        log.apply(actor.namesake("third", 2).at(log.logTime).granted("c.test"));
        assertThat(log.hosts()).isEmpty();

        log.unblock();
        assertThat(log.hosts()).containsExactly("c.test");
    }

    @Test
    void anUnblockMendsNoRejection() {
        log.apply(actor.granted("a.test"));
        log.block("ann");
        log.garbage();

        log.unblock();

        assertThat(log.served).isNull();
    }

    @Test
    void aNameThatOnlyHadABlockIsForgottenOnceItIsLifted() {
        log.block("ann");
        log.unblock();

        assertThat(Parts.isUnknown(log.state)).isTrue();
        Duration later = Markers.LIFETIME.plusDays(1);
        assertThat(Markers.expire(log.state, log.logTime.plus(later).toEpochMilli()))
                .isEqualTo(StoredActor.getDefaultInstance());
    }
}
