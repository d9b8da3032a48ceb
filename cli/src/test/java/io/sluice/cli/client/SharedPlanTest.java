package io.sluice.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.util.Timestamps;
import io.sluice.events.DocumentChange;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.RejectionDescription;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedPlanTest {
    private static final Instant NOW = Instant.parse("2027-01-04T10:00:00Z");
    private static final Provenance BY = new Provenance("cli", "", NOW);
    private static final List<EgressRule> RULES = List.of(EgressRule.newBuilder()
            .setHttp(HttpRule.newBuilder().addHostnames("a.test"))
            .build());

    private final AtespaceDescription.Builder present = AtespaceDescription.newBuilder()
            .addDocuments(DocumentDescription.newBuilder()
                    .setName("base")
                    .setUid("d1")
                    .setVersion(3)
                    .addAllRules(RULES));

    @Test
    void theSameRulesArePublishedOnlyToMendThemAndThenAfterTheUnreadableRecord() {
        assertThat(new SharedPlan("shop", present.build()).next("base", RULES, BY))
                .isNull();

        Instant ahead = NOW.plusSeconds(3600);
        present.setDoubtTime(Timestamps.fromMillis(ahead.toEpochMilli()))
                .setRejection(RejectionDescription.newBuilder().addSpoiledDocuments("base"));
        SharedMutation mend = new SharedPlan("shop", present.build()).next("base", RULES, BY);

        assertThat(mend.documents()).extracting(DocumentChange::version).containsExactly(4L);
        assertThat(mend.provenance().time()).isAfter(ahead);
    }

    @Test
    void aChangeThatAnotherWriterOvertookDoesNotHold() {
        SharedPlan plan = new SharedPlan("shop", present.build());
        plan.next("base", List.of(), BY);

        assertThat(plan.holdsIn(present.build())).isFalse();
        present.getDocumentsBuilder(0).clearRules();
        assertThat(plan.holdsIn(present.build())).isTrue();
    }
}
