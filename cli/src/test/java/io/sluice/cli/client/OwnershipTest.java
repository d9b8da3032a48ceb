package io.sluice.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.name.ActorName;
import io.sluice.cli.input.Intent;
import io.sluice.events.ActorState;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.LifecycleDescription;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnershipTest {
    private static final ActorName NAME = ActorName.parse("shop/agent");

    @Test
    void onlyALiveActorOfADeclaredSourceIsOwned() {
        assertThat(Ownership.isOwned(present("substrate", ActorState.SUSPENDED)))
                .isTrue();
        assertThat(Ownership.isOwned(present("substrate", ActorState.DELETED))).isFalse();
        assertThat(Ownership.isOwned(present("cli", ActorState.RUNNING))).isFalse();
    }

    @Test
    void aRefusalNamesSubstratesCommand() {
        Map.of(
                        Intent.create(NAME, null), "create actor agent -a shop",
                        Intent.enter(NAME, ActorState.RUNNING, null), "resume actor agent -a shop",
                        Intent.setDocument(NAME, "default", List.of()), "update egress-policy agent -a shop -f FILE",
                        Intent.deleteDocument(NAME, "default"), "delete egress-policy agent -a shop")
                .forEach((intent, command) -> assertThatThrownBy(
                                () -> Ownership.requireUnowned(intent, present("substrate", ActorState.SUSPENDED)))
                        .hasMessageContaining("`kubectl ate " + command + "`"));
    }

    private static DescribeActorResponse present(String source, ActorState state) {
        return DescribeActorResponse.newBuilder()
                .addDeclaredSources("substrate")
                .setActor(ActorDescription.newBuilder()
                        .setSource(source)
                        .setLifecycle(LifecycleDescription.newBuilder().setState(state.name()))
                        .addDocuments(DocumentDescription.newBuilder().setName("default")))
                .build();
    }
}
