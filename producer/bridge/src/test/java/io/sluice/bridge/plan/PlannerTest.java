package io.sluice.bridge.plan;

import static io.sluice.bridge.plan.Rows.allow;
import static io.sluice.bridge.plan.Rows.policy;
import static io.sluice.bridge.plan.Rows.running;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.resolver.directory.MergedName;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private static final ActorName NAME = ActorName.parse("demo/agent");
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final Change GRANT = Change.whole(running("first", 1), policy("p", 1, 1, allow("a.test")));
    private static final ByteString GARBAGE = ByteString.copyFrom(new byte[] {-1, -1});
    private static final UnknownFieldSet UNKNOWN = UnknownFieldSet.newBuilder()
            .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
            .build();

    private final MergedName resolver = new MergedName(NAME);

    @BeforeEach
    void grant() {
        apply(GRANT, "substrate");
        assertThat(granted()).isEqualTo(allow("a.test"));
    }

    @Test
    void aPolicyThatCannotBeUsedGrantsNothingAndLeavesNoOlderGrant() {
        EgressRule.Builder deep = allow("a.test").getFirst().toBuilder();
        deep.getHttpBuilder().getPortsBuilder().setUnknownFields(UNKNOWN);
        EgressPolicy.Builder narrowed =
                EgressPolicy.newBuilder().addAllRules(allow("a.test")).setUnknownFields(UNKNOWN);
        for (Row bad : List.of(
                policy("p", 2, 1, List.of(allow("b.test").getFirst(), deep.build())),
                policy("p", 2, 1, allow("a".repeat(500_000))),
                new Row("p", 2, narrowed.build().toByteString()),
                new Row("p", 2, GARBAGE))) {
            assertThat(apply(Change.NONE.putPolicy(bad), "substrate").faults())
                    .singleElement()
                    .asString()
                    .startsWith("the policy at version 2 grants nothing: ");
            assertThat(granted()).isEmpty();
            grant();
        }
    }

    @Test
    void anActorThatCannotBeReadGrantsNothingUntilItCanBe() {
        for (Row bad : List.of(
                new Row("first", 2, GARBAGE),
                Rows.actor("first", 2, 1, 42, "192.0.2.1"),
                Rows.actor("first", 2, 1, 2, "not an address"))) {
            assertThat(apply(Change.NONE.updateActor(bad), "substrate").faults())
                    .hasSize(1);
            assertThat(granted()).isEmpty();
            apply(Change.NONE.updateActor(running("first", 3)), "substrate");
            assertThat(granted()).isEqualTo(allow("a.test"));
        }
    }

    @Test
    void aNamesakeWithAnUnusableUidStillEndsItsPredecessor() {
        apply(Change.ABSENT.insertActor(running("not a uid", 1)), "substrate");
        apply(Change.NONE.putPolicy(policy("q", 1, 2, allow("b.test"))), "substrate");

        assertThat(resolver.describe().getLifecycle().getState()).isEqualTo("DELETED");
    }

    @Test
    void aPolicyNeverAttachesToAnotherSourcesNamesake() {
        apply(Change.whole(running("second", 1), null), "other");

        Plan plan = apply(Change.NONE.putPolicy(policy("p", 2, 1, allow("b.test"))), "substrate");

        assertThat(plan.mutation()).isNull();
    }

    @Test
    void takingAnActorOverFromAnotherSourceKeepsItsGeneration() {
        String generation = resolver.describe().getGeneration();

        apply(GRANT, "other");

        assertThat(resolver.describe().getSource()).isEqualTo("other");
        assertThat(resolver.describe().getGeneration()).isEqualTo(generation);
    }

    @Test
    void aMoveToAnotherWorkerCutsEvenIfTheVersionStaysTheSame() {
        String generation = resolver.describe().getGeneration();

        apply(Change.NONE.updateActor(Rows.actor("first", 1, 1, 2, "192.0.2.2")), "substrate");

        assertThat(resolver.describe().getGeneration()).isNotEmpty().isNotEqualTo(generation);
    }

    private Plan apply(Change change, String source) {
        Plan plan = Planner.plan(NAME, change, Served.of(resolver.describe(), source), source, NOW);
        if (plan.mutation() != null) {
            resolver.merge(plan.mutation(), NOW);
        }
        return plan;
    }

    private List<EgressRule> granted() {
        return resolver.describe().getEffectiveRulesList();
    }
}
