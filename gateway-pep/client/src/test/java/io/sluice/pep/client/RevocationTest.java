package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.actor;
import static io.sluice.pep.client.Wire.confirmation;
import static io.sluice.pep.client.Wire.policy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.proto.substrate.EgressRule;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RevocationTest {
    private final Rig rig = Rig.connected();

    @Test
    void aNewGenerationRevokesEveryLeaseOnTheOldOneOnceAndNoOther() {
        List<Request> old = List.of(rig.grant(A, "g1"), rig.acquire(A));
        Request bystander = rig.grant(B, "g1");

        rig.push(policy(A, "g2"));
        rig.push(policy(A, "g1"));

        assertThat(old).allSatisfy(request -> {
            assertThat(request.lease().isValid()).isFalse();
            assertThat(request.revocations()).containsExactly(Revocation.REPLACED);
        });
        assertThat(bystander.lease().isValid()).isTrue();
        assertThat(rig.metric("revocations", "cause", "replaced")).isEqualTo(2);
    }

    @Test
    void theSameGenerationSentAgainCutsNothing() {
        Request request = rig.grant(A, "g1");

        rig.push(policy(A, "g1"));

        assertThat(request.lease().isValid()).isTrue();
    }

    @Test
    void aClosedLeaseIsInvalidAndHearsNothing() {
        Request request = rig.grant(A, "g1");
        request.lease().close();
        request.lease().close();

        rig.remove(A);

        assertThat(request.lease().isValid()).isFalse();
        assertThat(request.revocations()).isEmpty();
    }

    // X14, at the lookup
    @Test
    void aRevocationRightBehindTheAnswerReachesALeaseThatNobodyHasLookedAt() {
        Request request = rig.acquire(A);

        rig.stream().listener.onResponse(Wire.policies(Wire.at(10), policy(A, "g1")));
        rig.stream().listener.onResponse(Wire.removal(Wire.at(11), A));

        assertThat(request.revocations()).containsExactly(Revocation.REMOVED);
        assertThat(request.lease().isValid()).isFalse();
    }

    @Test
    void aCallbackThatThrowsOrAcquiresDoesNotDisturbTheOthers() {
        rig.grant(A, "g1");
        List<Request> retries = new ArrayList<>();
        assertThat(rig.cache.acquire(A, cause -> {
                    retries.add(Request.to(rig.cache, A));
                    throw new IllegalStateException("thrown on purpose");
                }))
                .isDone();
        Request last = rig.acquire(A);

        rig.push(policy(A, "g2"));

        assertThat(last.revocations()).containsExactly(Revocation.REPLACED);
        assertThat(retries).extracting(Request::generation).containsExactly("g2");
        assertThat(rig.stream().open).isTrue();
    }

    static Stream<List<Resource>> unreadable() {
        Resource good = policy(A, "g2");
        EgressRule fromANewerVersion = Wire.RULE.toBuilder()
                .setUnknownFields(UnknownFieldSet.newBuilder()
                        .addField(
                                99,
                                UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                        .build())
                .build();
        Any garbage = good.getResource().toBuilder()
                .setValue(ByteString.fromHex("0aff"))
                .build();
        return Stream.of(
                List.of(policy(A, "g2", Wire.RULE, fromANewerVersion)),
                List.of(good.toBuilder().setResource(garbage).build()),
                List.of(good.toBuilder().setResource(Any.pack(Wire.RULE)).build()),
                List.of(policy(A, "")),
                List.of(confirmation(A, "g2")),
                List.of(good, policy(A, "g3")));
    }

    @ParameterizedTest
    @MethodSource("unreadable")
    void anUnreadablePolicyIsNackedAndDeniesOnlyItsActor(List<Resource> bad) {
        Request held = rig.grant(A, "g1");
        Request other = rig.acquire(B);
        DeltaDiscoveryResponse response = Wire.policies(Wire.at(11)).toBuilder()
                .addAllResources(bad)
                .addResources(policy(B, "g1"))
                .build();

        rig.receive(response);

        assertThat(rig.stream().lastRequest().getResponseNonce()).isEqualTo(response.getNonce());
        assertThat(rig.stream().lastRequest().getErrorDetail().getMessage()).contains(A.toString());
        assertThat(held.revocations()).containsExactly(Revocation.UNREADABLE);
        assertThat(rig.acquire(A).answer()).isEqualTo(Refusal.UNREADABLE);
        assertThat(other.generation()).isEqualTo("g1");

        rig.push(policy(A, "g4"));
        assertThat(rig.stream().lastRequest().hasErrorDetail()).isFalse();
        assertThat(rig.acquire(A).generation()).isEqualTo("g4");
    }

    @Test
    void aPolicyWithNoRulesIsReadableAndEmpty() {
        Request request = rig.acquire(A);

        rig.push(policy(A, "g1", new EgressRule[0]));

        assertThat(request.lease().policy().isEmpty()).isTrue();
    }

    @Test
    void closingRevokesLeasesRefusesWaitersAndNeverReconnects() {
        Request held = rig.grant(A, "g1");
        Request waiting = rig.acquire(B);
        Request queued = Request.to(rig.cache, actor(1));

        rig.session.close();
        rig.loop.advance(60_000);

        assertThat(held.revocations()).containsExactly(Revocation.SHUTDOWN);
        assertThat(List.of(waiting, queued, rig.acquire(A)))
                .extracting(Request::answer)
                .containsOnly(Refusal.SHUTDOWN);
        assertThat(rig.streams).singleElement().matches(stream -> !stream.open);
    }
}
