package io.sluice.pep.egress.credential;

import static io.sluice.pep.egress.credential.Asking.ACTOR;
import static io.sluice.pep.egress.credential.Asking.NAMESAKE;
import static io.sluice.pep.egress.credential.Asking.STRANGER;
import static io.sluice.pep.egress.credential.Asking.assertFails;
import static io.sluice.pep.egress.credential.Asking.jwt;
import static io.sluice.pep.egress.credential.Asking.patiently;
import static io.sluice.pep.egress.credential.Asking.secret;
import static io.sluice.pep.egress.credential.SubstrateStub.CA;
import static io.sluice.pep.egress.credential.SubstrateStub.TLS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.grpc.Status;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.egress.credential.SubstrateStub.Call;
import io.sluice.proto.substrate.CredentialHeader;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class SubstrateProviderTest {
    private static final CredentialHeader KEY = secret("vault.test/kv/a");
    private static final SubstrateStub VAULT = new SubstrateStub();
    private static final Credentials CREDENTIALS = usingVault().build();

    @BeforeEach
    void forgetCalls() {
        VAULT.reset();
    }

    @AfterAll
    static void stop() {
        CREDENTIALS.close();
        VAULT.close();
    }

    @Test
    void aProviderIsToldTheUriAndTheActorsOwnId() throws Exception {
        var values =
                ask(CREDENTIALS, ACTOR, KEY.toBuilder().setPrefix("Bearer ").build());
        Call call = VAULT.next();
        call.answer("s3cret");

        assertThat(call.method()).isEqualTo(SubstrateStub.FETCH_SECRET);
        assertThat(call.text(1)).isEqualTo("ate-secret://vault.test/kv/a");
        assertThat(call.text(2)).isEqualTo("spiffe://substrate-actor.local/actor/shop/agent");
        assertThat(values.get()).containsExactly("Bearer s3cret");
    }

    @Test
    void theUrisHostPicksTheProviderAndValuesKeepTheEffectsOrder() throws Exception {
        try (SubstrateStub other = new SubstrateStub();
                Credentials credentials = usingVault()
                        .provider("k8s.io", other.address(), TLS)
                        .trustDomain("corp.test")
                        .build()) {
            var values = ask(credentials, ACTOR, KEY, secret("k8s.io/default/shop/llm/key"));
            Call second = other.next();
            second.answer("second");
            VAULT.next().answer("first");

            assertThat(values.get()).containsExactly("first", "second");
            assertThat(second.text(2)).isEqualTo("spiffe://corp.test/actor/shop/agent");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NOT_FOUND,403", "PERMISSION_DENIED,403", "FAILED_PRECONDITION,403", "INVALID_ARGUMENT,403",
        "UNAVAILABLE,503", "DEADLINE_EXCEEDED,503", "RESOURCE_EXHAUSTED,503", "CANCELLED,502",
        "UNKNOWN,502", "ALREADY_EXISTS,502", "ABORTED,502", "OUT_OF_RANGE,502",
        "UNIMPLEMENTED,502", "INTERNAL,502", "DATA_LOSS,502", "UNAUTHENTICATED,502"
    })
    void eachCodeHasItsStatusAndTheProvidersTextIsDropped(Status.Code code, int status) {
        VAULT.answerAll(call -> call.fail(code.toStatus().withDescription("leaked")));

        assertThat(assertFails(ask(CREDENTIALS, ACTOR, KEY), status))
                .contains("X-Key", "vault.test")
                .doesNotContain("leaked", "kv/a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "  ", "leaked\n", "leaked\r\nX-Admin: 1", "leaked\0", "leaked\177", "leaked\tb"})
    void anEmptySecretOrOneWithAControlByteIs502(String secret) {
        VAULT.answerAll(call -> call.answer(secret));

        assertThat(assertFails(ask(CREDENTIALS, ACTOR, KEY), 502)).doesNotContain("leaked");
    }

    @Test
    void aSecretHasASizeLimit() throws Exception {
        String largest = "k".repeat(Secret.MAX_BYTES);
        VAULT.answerAll(call -> call.answer(largest));
        assertThat(ask(CREDENTIALS, ACTOR, KEY).get()).containsExactly(largest);

        VAULT.answerAll(call -> call.answer(largest + "k"));
        assertFails(ask(CREDENTIALS, ACTOR, KEY), 502);
    }

    @Test
    void aValueKeepsItsBytesAndLosesOnlyTheBlanksAtItsEnds() throws Exception {
        VAULT.answerAll(call -> call.answer("é b "));

        assertThat(ask(CREDENTIALS, ACTOR, KEY.toBuilder().setPrefix("\tü ").build())
                        .get())
                .containsExactly("\303\274 \303\251 b");
    }

    @Test
    void aSourceThatIsNotConfiguredIs500() {
        assertThat(assertFails(ask(CREDENTIALS, ACTOR, secret("other.test/kv/a")), 500))
                .contains("no provider named other.test");
        assertFails(ask(CREDENTIALS, ACTOR, secret("file/shop/key")), 500);
        assertFails(ask(CREDENTIALS, ACTOR, jwt(600, "vendor")), 500);
        assertFails(ask(Credentials.none(), ACTOR, KEY), 500);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Host",
                "content-length",
                "Transfer-Encoding",
                "CONNECTION",
                "Keep-Alive",
                "Proxy-Authenticate",
                "Proxy-Authorization",
                "Proxy-Connection",
                "TE",
                "Trailer",
                "Upgrade"
            })
    void aHeaderThatRoutesFramesOrEndsAtTheGatewayIs500AtOnce(String header) {
        var values =
                ask(CREDENTIALS, ACTOR, KEY, KEY.toBuilder().setHeader(header).build());

        assertThat(values).isDone();
        assertThat(assertFails(values, 500)).contains(header);
    }

    @Test
    void aRotationOrAWithdrawalCountsAtOnce() throws Exception {
        for (String secret : List.of("old", "new")) {
            VAULT.answerAll(call -> call.answer(secret));
            assertThat(ask(CREDENTIALS, ACTOR, KEY).get()).containsExactly(secret);
        }
        VAULT.answerAll(call -> call.fail(Status.PERMISSION_DENIED));
        assertFails(ask(CREDENTIALS, ACTOR, KEY), 403);
    }

    @Test
    void anActorsIdenticalRequestsShareACallThatNoneOfThemCanCancel() throws Exception {
        var abandoned = ask(CREDENTIALS, ACTOR, KEY);
        var prefixed = ask(CREDENTIALS, ACTOR, KEY.toBuilder().setPrefix("Key ").build());
        Call shared = VAULT.next();
        var namesakes = ask(CREDENTIALS, NAMESAKE, KEY);
        VAULT.next().answer("theirs");
        abandoned.cancel(true);
        shared.answer("ours");

        assertThat(prefixed.get()).containsExactly("Key ours");
        assertThat(namesakes.get()).containsExactly("theirs");
        assertThat(VAULT.untaken()).isEmpty();
    }

    @Test
    void callsAreLimitedForEachActorAndInAllUntilOneEnds() throws Exception {
        try (Credentials credentials = usingVault().maxCalls(2, 1).build()) {
            var first = ask(credentials, ACTOR, KEY);
            Call firstCall = VAULT.next();
            assertThat(assertFails(ask(credentials, ACTOR, secret("vault.test/kv/b")), 503))
                    .contains("this Actor");
            assertThat(ask(credentials, STRANGER, KEY)).isNotDone();
            VAULT.next();
            assertThat(assertFails(ask(credentials, NAMESAKE, KEY), 503)).contains("the gateway");

            firstCall.fail(Status.NOT_FOUND);
            assertFails(first, 403);
            VAULT.answerAll(call -> call.answer("b"));
            assertThat(ask(credentials, ACTOR, secret("vault.test/kv/b")).get()).containsExactly("b");
        }
    }

    @Test
    void theRequestsThatWaitForOneCallAreLimited() throws Exception {
        var waiting = Stream.generate(() -> ask(CREDENTIALS, ACTOR, KEY))
                .limit(SharedCalls.MAX_WAITERS)
                .toList();
        assertFails(ask(CREDENTIALS, ACTOR, KEY), 503);
        VAULT.next().answer("s3cret");

        for (var values : waiting) {
            assertThat(values.get()).containsExactly("s3cret");
        }
    }

    @Test
    void aProviderThatNeverAnswersIs503() {
        try (SubstrateStub silent = new SubstrateStub();
                Credentials credentials = Credentials.builder()
                        .provider("vault.test", silent.address(), TLS)
                        .deadline(Duration.ofMillis(200))
                        .build()) {
            assertThat(assertFails(ask(credentials, ACTOR, KEY), 503)).contains("DEADLINE_EXCEEDED");
        }
    }

    @Test
    void aProviderThatIsDownIs503UntilItIsBack() {
        HostAndPort address;
        try (SubstrateStub before = new SubstrateStub()) {
            address = before.address();
        }
        try (Credentials credentials =
                patiently().provider("vault.test", address, TLS).build()) {
            assertFails(ask(credentials, ACTOR, KEY), 503);
            try (SubstrateStub after = new SubstrateStub(TLS, address.getPort())) {
                after.answerAll(call -> call.answer("back"));
                await().ignoreExceptions()
                        .until(() -> ask(credentials, ACTOR, KEY).get(), List.of("back")::equals);
            }
        }
    }

    @Test
    void aServerWithAnotherRootOrNameIsToldNothing() {
        CertificateAuthority unknown = CertificateAuthority.create("unknown root");
        for (MutualTls impostor :
                List.of(SubstrateStub.tls(unknown, "localhost", CA), SubstrateStub.tls(CA, "other.test", CA))) {
            try (SubstrateStub server = new SubstrateStub(impostor, 0);
                    Credentials credentials = patiently()
                            .provider("vault.test", server.address(), TLS)
                            .build()) {
                assertFails(ask(credentials, ACTOR, KEY), 503);
                assertThat(server.untaken()).isEmpty();
            }
        }
    }

    @Test
    void aProvidersNameMustBeOneThatAUriCanReach() {
        assertThatThrownBy(() -> usingVault().provider("K8s.io", VAULT.address(), TLS))
                .hasMessageContaining("lowercase DNS name");
        assertThatThrownBy(() -> usingVault().provider("vault.test", VAULT.address(), TLS))
                .hasMessageContaining("twice");
        assertThatThrownBy(() -> usingVault().provider("file", VAULT.address(), TLS))
                .hasMessageContaining("folder");
    }

    private static Credentials.Builder usingVault() {
        return patiently().provider("vault.test", VAULT.address(), TLS);
    }

    private static CompletableFuture<List<String>> ask(
            Credentials credentials, ActorIdentity actor, CredentialHeader... effects) {
        return credentials.resolve(actor, List.of(effects));
    }
}
