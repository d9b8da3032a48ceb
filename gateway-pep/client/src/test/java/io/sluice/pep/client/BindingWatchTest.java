package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Any;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.proto.v1.ActorBinding;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BindingWatchTest {
    private static final ActorBinding BINDING =
            ActorBinding.newBuilder().setActorUid("uid").setActorVersion(3).build();

    private final Rig rig = Rig.connected();
    private final List<ActorBinding> answers = new ArrayList<>();

    @BeforeEach
    void watch() {
        rig.bindings.watch(A.name(), (binding, proof) -> answers.add(binding));
        rig.loop.run();
    }

    @Test
    void bindingsAndPoliciesShareOneStream() {
        Request request = rig.grant(A, "g1");
        push(Any.pack(BINDING));

        assertThat(request.generation()).isEqualTo("g1");
        assertThat(answers).containsExactly(BINDING);
        assertThat(rig.streams).hasSize(1);
        assertThat(rig.stream().requests)
                .flatExtracting(DeltaDiscoveryRequest::getResourceNamesSubscribeList)
                .containsExactly(ResourceTypes.PROGRESS_NAME, A.name().toString(), A.toString());
    }

    @Test
    void anUnreadableBindingIsRefusedAndCountsAsNone() {
        push(Any.pack(BINDING));
        push(Any.pack(Wire.RULE));

        assertThat(answers).containsExactly(BINDING, null);
        assertThat(rig.stream().lastRequest().hasErrorDetail()).isTrue();
    }

    @Test
    void nothingIsHeardOfAnActorThatIsNoLongerWatched() {
        rig.bindings.unwatch(A.name());
        push(Any.pack(BINDING));

        assertThat(answers).isEmpty();
        assertThat(rig.stream().lastRequest().getResourceNamesUnsubscribeList())
                .containsExactly(A.name().toString());
    }

    private void push(Any body) {
        Resource resource = Resource.newBuilder()
                .setName(A.name().toString())
                .setVersion("v")
                .setResource(body)
                .build();
        rig.receive(Wire.policies(Wire.at(rig.offset), resource).toBuilder()
                .setTypeUrl(ResourceTypes.BINDING)
                .build());
    }
}
