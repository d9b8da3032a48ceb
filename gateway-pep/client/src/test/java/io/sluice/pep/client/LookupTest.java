package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static io.sluice.pep.client.Wire.actor;
import static io.sluice.pep.client.Wire.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.Host;
import io.sluice.tls.grpc.GrpcTransport;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LookupTest {
    private final Rig rig = Rig.connected();

    @Test
    void afterTheFirstLookupARequestIsAnsweredAtOnceAndSendsNothing() {
        Request first = rig.grant(A, "g1");
        int sent = rig.stream().requests.size();

        Request second = Request.to(rig.cache, A);

        assertThat(second.generation()).isEqualTo("g1");
        assertThat(second.lease().actor()).isEqualTo(A);
        assertThat(second.lease().policy()).isSameAs(first.lease().policy());
        assertThat(second.lease().policy().cleartext(Host.parseAuthority("api.example.test"), 80))
                .isNotNull();
        rig.loop.run();
        assertThat(rig.stream().requests).hasSize(sent);
        assertThat(rig.metric("lookups")).isEqualTo(1);
        assertThat(rig.metric("hits")).isEqualTo(1);
        assertThat(rig.metric("entries")).isEqualTo(1);
    }

    @Test
    void aNamesakeIsLookedUpOnItsOwn() {
        rig.grant(A, "g1");
        ActorIdentity namesake = ActorIdentity.parse(A.name() + "/another-uid");

        assertThat(rig.acquire(namesake).answer()).isNull();
        assertThat(rig.stream().subscribed()).containsExactly(A, namesake);
    }

    @Test
    void missesThatArriveTogetherShareOneRequest() {
        Request.to(rig.cache, A);
        Request.to(rig.cache, B);
        rig.acquire(A);

        assertThat(rig.stream().policyRequests()).hasSize(1);
        assertThat(rig.stream().subscribed()).containsExactly(A, B);
    }

    // X3
    @Test
    void anActorThatWasNotFoundStaysWatchedThroughCreationSuspensionAndResumption() {
        Request early = rig.acquire(A);
        rig.remove(A);
        rig.loop.advance(1_000);
        assertThat(early.answer()).isEqualTo(Refusal.NO_POLICY);

        rig.push(policy(A, "g1"));
        Request running = Request.to(rig.cache, A);
        assertThat(running.generation()).isEqualTo("g1");

        rig.remove(A);
        assertThat(running.revocations()).containsExactly(Revocation.REMOVED);

        rig.push(policy(A, "g2"));
        assertThat(Request.to(rig.cache, A).generation()).isEqualTo("g2");
        assertThat(rig.stream().subscribed()).containsExactly(A);
    }

    // X4
    @Test
    void aLookupThatTimedOutDoesNotStick() {
        List<Request> waiters = Stream.generate(() -> rig.acquire(A)).limit(20).toList();
        rig.loop.advance(2_999);
        assertThat(waiters).extracting(Request::answer).containsOnlyNulls();
        rig.loop.advance(1);
        assertThat(waiters).extracting(Request::answer).containsOnly(Refusal.UNREACHABLE);

        Request retry = rig.acquire(A);
        rig.push(policy(A, "g1"));

        assertThat(retry.generation()).isEqualTo("g1");
        assertThat(rig.stream().subscribed()).containsExactly(A);
        assertThat(rig.metric("waiting")).isZero();
    }

    @Test
    void aMissWithNoEdgeIsAnsweredIfOneIsFoundInTime() {
        rig.cutStream();
        Request request = rig.acquire(A);

        rig.progress();
        assertThat(rig.stream().subscribed()).containsExactly(A);
        rig.push(policy(A, "g1"));

        assertThat(request.generation()).isEqualTo("g1");
    }

    @Test
    void aGrantThatIsJustBehindTheFirstPacketIsWaitedFor() {
        Request request = rig.acquire(A);
        rig.remove(A);
        rig.loop.advance(999);
        assertThat(request.answer()).isNull();

        rig.push(policy(A, "g1"));

        assertThat(request.generation()).isEqualTo("g1");
    }

    @Test
    void withNoGrantWaitAnAbsentPolicyIsRefusedAtOnce() {
        Rig impatient = Rig.connected(ClientLimits.DEFAULT.withGrantWait(Duration.ZERO));
        Request request = impatient.acquire(A);
        impatient.remove(A);

        assertThat(request.answer()).isEqualTo(Refusal.NO_POLICY);
    }

    @Test
    void absenceIsNoVerdictWhileThePartitionIsOverThreeSecondsBehind() {
        rig.loop.advance(2_001);
        rig.progress(rig.wall() - 2_001, rig.wall() - 2_000);
        Request behind = rig.acquire(A);
        Request current = rig.acquire(B);
        rig.remove(A);
        rig.remove(B);

        rig.loop.advance(1_000);

        assertThat(behind.answer()).isEqualTo(Refusal.LAGGING);
        assertThat(current.answer()).isEqualTo(Refusal.NO_POLICY);
    }

    @Test
    void oneActorFillsOnlyItsOwnShareOfTheGrantLot() {
        fillGrantLotShareOf(A);
        assertThat(rig.acquire(A).answer()).isEqualTo(Refusal.TOO_MANY_WAITING);

        Request other = rig.acquire(B);
        rig.remove(B);
        assertThat(other.answer()).isNull();

        rig.loop.advance(1_000);
        assertThat(rig.metric("waiting")).isZero();
        assertThat(rig.acquire(A).answer()).isNull();
    }

    @Test
    void aFullGrantLotDoesNotKeepOutAnActorThatHasAPolicy() {
        IntStream.range(0, 16).forEach(number -> fillGrantLotShareOf(actor(number)));
        Request absent = rig.acquire(B);
        rig.remove(B);

        assertThat(absent.answer()).isEqualTo(Refusal.TOO_MANY_WAITING);
        assertThat(rig.metric("waiting")).isEqualTo(8_192);
        assertThat(rig.grant(A, "g1").generation()).isEqualTo("g1");
    }

    @Test
    void lookupsAreBoundedPerActorAndInTotalEvenWhileTheLoopIsBusy() {
        for (int number = 0; number < 32; number++) {
            ActorIdentity greedy = actor(number);
            assertThat(Stream.generate(() -> Request.to(rig.cache, greedy)).limit(1_024))
                    .allMatch(request -> request.answer() == null);
            assertThat(Request.to(rig.cache, greedy).answer()).isEqualTo(Refusal.TOO_MANY_WAITING);
        }
        assertThat(Request.to(rig.cache, A).answer()).isEqualTo(Refusal.TOO_MANY_WAITING);
    }

    @Test
    void limitsThatCannotWorkAreRefusedByName() {
        ClientConfig config = ClientConfig.of(List.of(HostAndPort.fromString("edge.test:1")), GrpcTransport.insecure());

        assertThatThrownBy(() -> config.withMaxStaleness(Duration.ofSeconds(2)))
                .hasMessageStartingWith("max-staleness");
        assertThatThrownBy(() -> config.withGrantWait(Duration.ofSeconds(-1))).hasMessageStartingWith("grant-wait");
        assertThatThrownBy(() -> config.withMaxEntries(0)).hasMessageStartingWith("max-entries");
        assertThatThrownBy(() -> ClientConfig.of(List.of(), config.transport())).hasMessageStartingWith("edge");
        assertThatThrownBy(() -> ClientConfig.of(List.of(HostAndPort.fromHost("edge.test")), config.transport()))
                .hasMessageContaining("<host>:<port>");
    }

    private void fillGrantLotShareOf(ActorIdentity greedy) {
        List<Request> requests =
                Stream.generate(() -> rig.acquire(greedy)).limit(512).toList();
        rig.remove(greedy);
        assertThat(requests).extracting(Request::answer).containsOnlyNulls();
    }
}
