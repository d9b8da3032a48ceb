package io.sluice.pep.egress.credential;

import static io.sluice.pep.egress.credential.Asking.ACTOR;
import static io.sluice.pep.egress.credential.Asking.NAMESAKE;
import static io.sluice.pep.egress.credential.Asking.assertFails;
import static io.sluice.pep.egress.credential.Asking.jwt;
import static io.sluice.pep.egress.credential.Asking.patiently;
import static io.sluice.pep.egress.credential.SubstrateStub.TLS;
import static io.sluice.pep.egress.credential.SubstrateStub.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.Status;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.egress.credential.SubstrateStub.Call;
import io.sluice.proto.substrate.CredentialHeader;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class ActorJwtTest {
    private static final CredentialHeader JWT = jwt(600, "vendor", "partner");
    private static final SubstrateStub ATE_API = new SubstrateStub();

    private static final AtomicReference<Instant> NOW = new AtomicReference<>(Instant.parse("2027-01-01T00:00:00Z"));
    private static final Credentials CREDENTIALS =
            patiently().ateApi(ATE_API.address(), TLS).clock(NOW::get).build();

    @BeforeEach
    void outliveEarlierTokens() {
        ATE_API.reset();
        pass(3600);
    }

    @AfterAll
    static void stop() {
        CREDENTIALS.close();
        ATE_API.close();
    }

    @Test
    void concurrentRequestsShareOneMintForTheActorAudiencesAndLifetime() throws Exception {
        var bare = ask(ACTOR, JWT);
        var prefixed = ask(ACTOR, JWT.toBuilder().setPrefix("Bearer ").build());
        Call call = ATE_API.next();
        call.answer("h.p.s", NOW.get().plusSeconds(600));

        assertThat(bare.get()).containsExactly("h.p.s");
        assertThat(prefixed.get()).containsExactly("Bearer h.p.s");
        assertThat(call.method()).isEqualTo(SubstrateStub.MINT);
        UnknownFieldSet actor = UnknownFieldSet.parseFrom(
                call.request().getField(1).getLengthDelimitedList().getFirst());
        assertThat(texts(actor, 1)).containsExactly("shop");
        assertThat(texts(actor, 2)).containsExactly("agent");
        assertThat(texts(call.request(), 2)).containsExactly("vendor", "partner");
        assertThat(call.request().getField(3).getVarintList()).containsExactly(600L);
        assertThat(ATE_API.untaken()).isEmpty();
    }

    @ParameterizedTest(name = "600 s asked, {0} s granted: renewed after {1} s")
    @CsvSource({"600,400", "300,200", "86400,400"})
    void aTokenIsReusedUntilAThirdOfItsLifeIsLeft(long granted, long reusedFor) throws Exception {
        mintInSequence(granted);
        assertThat(ask(ACTOR, JWT).get()).containsExactly("jwt-1");
        pass(reusedFor - 1);
        assertThat(ask(ACTOR, JWT).get()).containsExactly("jwt-1");
        pass(1);
        assertThat(ask(ACTOR, JWT).get()).containsExactly("jwt-2");
    }

    @Test
    void aTokenNeverPassesToANamesakeOtherAudiencesOrAnotherLifetime() throws Exception {
        mintInSequence(600);

        assertThat(ask(ACTOR, JWT).get()).containsExactly("jwt-1");
        assertThat(ask(NAMESAKE, JWT).get()).containsExactly("jwt-2");
        assertThat(ask(ACTOR, jwt(600, "vendor")).get()).containsExactly("jwt-3");
        assertThat(ask(ACTOR, jwt(900, "vendor", "partner")).get()).containsExactly("jwt-4");
        assertThat(ask(ACTOR, JWT).get()).containsExactly("jwt-1");
    }

    @Test
    void aTokenWithNoStatedExpiryIsNotReused() throws Exception {
        for (String token : List.of("first", "second")) {
            ATE_API.answerAll(call -> call.answer(token));
            assertThat(ask(ACTOR, JWT).get()).containsExactly(token);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NOT_FOUND,403", "UNAVAILABLE,503", "DEADLINE_EXCEEDED,503", "PERMISSION_DENIED,500",
        "UNAUTHENTICATED,500", "INVALID_ARGUMENT,500", "FAILED_PRECONDITION,500", "RESOURCE_EXHAUSTED,500",
        "UNIMPLEMENTED,500", "INTERNAL,500"
    })
    void eachCodeHasItsStatusAndIsNotRemembered(Status.Code code, int status) throws Exception {
        ATE_API.answerAll(call -> call.fail(code.toStatus().withDescription("leaked")));
        assertThat(assertFails(ask(ACTOR, JWT), status)).doesNotContain("leaked");

        mintInSequence(600);
        assertThat(ask(ACTOR, JWT).get()).containsExactly("jwt-1");
    }

    @Test
    void aTokenThatCannotBeAHeaderIs502() {
        for (String token : List.of("", "h.p.s\r\nX-Admin: 1")) {
            ATE_API.answerAll(call -> call.answer(token, NOW.get().plusSeconds(600)));
            assertFails(ask(ACTOR, JWT), 502);
        }
    }

    @Test
    void anUnreachableAteApiIs503() {
        HostAndPort address;
        try (SubstrateStub gone = new SubstrateStub()) {
            address = gone.address();
        }
        try (Credentials credentials = patiently().ateApi(address, TLS).build()) {
            assertFails(credentials.resolve(ACTOR, List.of(JWT)), 503);
        }
    }

    private static void pass(long seconds) {
        NOW.set(NOW.get().plusSeconds(seconds));
    }

    private static void mintInSequence(long lifeSeconds) {
        AtomicInteger minted = new AtomicInteger();
        ATE_API.answerAll(
                call -> call.answer("jwt-" + minted.incrementAndGet(), NOW.get().plusSeconds(lifeSeconds)));
    }

    private static CompletableFuture<List<String>> ask(ActorIdentity actor, CredentialHeader effect) {
        return CREDENTIALS.resolve(actor, List.of(effect));
    }
}
