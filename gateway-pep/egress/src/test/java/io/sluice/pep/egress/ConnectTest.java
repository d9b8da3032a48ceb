package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.sluice.pep.client.Refusal;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.CertificateSpec;
import io.sluice.tls.Credential;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectTest extends GatewayFixture {
    private static final String URI = "spiffe://substrate-actor.local/worker-for-actor/shop/agent";

    // E1
    @Test
    void aTunnelOpensOnAPortThatNoRuleCovers() throws IOException {
        policies.grant("http(shop.test)");
        openTunnel(443);

        assertThat(policies.askedAbout).containsExactly(ACTOR);
        assertThat(openTunnels()).isEqualTo(1);
        assertThat(decisions("connect", "allowed")).isEqualTo(1);
        assertThat(dialled).isEmpty();
    }

    // E2, E4
    @ParameterizedTest
    @EnumSource(Refusal.class)
    void aRefusalKeepsItsStatusAndGivesOneLine(Refusal refusal) throws IOException {
        policies.refuse(refusal);
        Wire actor = sendConnect(80);

        Wire.Message answer = actor.readMessage();
        assertThat(answer.status()).isEqualTo(refusal.httpStatus());
        assertThat(answer.body()).hasLineCount(1).contains(refusal.reason());
        actor.assertEnds();
    }

    // E3
    @Test
    void aPolicyWithoutRulesOpensNothing() throws IOException {
        policies.grant("[]");

        assertThat(sendConnect(80).readMessage().status()).isEqualTo(403);
        assertThat(policies.held).isEmpty();
    }

    static Stream<Named<Credential>> untrusted() {
        Instant now = Instant.now();
        return Stream.of(
                named("E5 none", null),
                named(
                        "E5 foreign CA",
                        CertificateAuthority.create("test root").issueActor(ACTOR, ActorCertificates.DEFAULT, HOUR)),
                named("E5 expired", odd(spec -> spec.uri(URI).validBetween(now.minus(HOUR), now.minusSeconds(600)))),
                named("E5 early", odd(spec -> spec.uri(URI).validBetween(now.plusSeconds(1800), now.plus(HOUR)))),
                named("E6 server only", odd(spec -> spec.uri(URI).serverOnly())));
    }

    @ParameterizedTest
    @MethodSource("untrusted")
    void anUntrustedCertificateFailsTheHandshake(Credential credential) {
        assertThatThrownBy(() -> reachGateway(presenting(credential))
                        .send(connectTo("192.0.2.1:80"))
                        .readHead())
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(SocketTimeoutException.class);
        await().until(() -> decisions("connect", "certificate") == 1);
        assertThat(policies.askedAbout).isEmpty();
    }

    static Stream<Named<Credential>> notAnActor() {
        return Stream.of(
                named("E7 CA", odd(spec -> spec.uri(URI).authority("agent"))),
                named("E8 no URI", odd(spec -> spec.host("agent.test"))),
                named("E8 two URIs", odd(spec -> spec.uri(URI).uri(URI + "2"))),
                named("E9 trust domain", odd(spec -> spec.uri(URI.replace("substrate-actor", "other")))),
                named("E9 role", odd(spec -> spec.uri(URI.replace("worker-for-", "")))),
                named("E10 query", odd(spec -> spec.uri(URI + "?a=b"))),
                named("E10 user", odd(spec -> spec.uri(URI.replace("//", "//me@")))),
                named("E10 fragment", odd(spec -> spec.uri(URI + "#a"))),
                named("E10 extra segment", odd(spec -> spec.uri(URI + "/more"))),
                named("E10 missing segment", odd(spec -> spec.uri(URI.replace("/agent", "")))),
                named("E10 invalid name", odd(spec -> spec.uri(URI + "_"))),
                named("no UID", CA.issue(spec -> spec.uri(URI))));
    }

    @ParameterizedTest
    @MethodSource("notAnActor")
    void aTrustedCertificateThatIsNotAnActorsIsRefused(Credential credential) throws IOException {
        Wire.Message answer = reachGateway(presenting(credential))
                .send(connectTo("192.0.2.1:80"))
                .readMessage();

        assertThat(answer.status()).isEqualTo(403);
        assertThat(answer.body()).hasLineCount(1).contains("certificate");
        assertThat(policies.askedAbout).isEmpty();
    }

    @Test
    void theOddCertificatesDifferFromAGoodOneOnlyAsTheyClaim() throws IOException {
        Wire actor = reachGateway(presenting(odd(spec -> spec.uri(URI)))).send(connectTo("192.0.2.1:80"));

        assertThat(actor.readMessage().status()).isEqualTo(200);
    }

    @Test
    void aCertificateThatExpiresAfterItsHandshakeOpensNothing() throws IOException {
        config = config.withClock(Clock.offset(Clock.systemUTC(), HOUR.multipliedBy(2)));

        assertThat(sendConnect(80).readMessage().body()).contains("expired");
        assertThat(policies.askedAbout).isEmpty();
    }

    // P1: the name in a CONNECT changes no verdict, however it is spelt.
    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1:80", "[2001:db8::1]:80", "other.test:80", "SHOP.Test.:80"})
    void onlyThePortOfTheTargetIsUsedAndBytesBehindTheConnectAreKept(String target) throws IOException {
        Wire actor = reachGateway(ACTOR_TLS).send(connectTo(target) + GET);

        assertThat(actor.readMessage().status()).isEqualTo(200);
        assertThat(acceptOrigin().readHead()).isEqualTo(GET);
        assertThat(resolved).containsExactly("shop.test");
        assertThat(dialled).singleElement().hasToString("/203.0.113.7:80");
    }

    @Test
    void bytesAndAHalfCloseSentDuringTheLookupKeepTheirOrder() throws IOException {
        CompletableFuture<Void> answers = policies.delayAnswers();
        Wire actor = reachGateway(ACTOR_TLS).send(connectTo("192.0.2.1:80") + GET.substring(0, 9));
        await().until(() -> !policies.askedAbout.isEmpty());
        actor.send(GET.substring(9, 20)).send(GET.substring(20)).endOutput();
        answers.complete(null);

        Wire origin = acceptOrigin();
        assertThat(origin.readHead()).isEqualTo(GET);
        origin.assertEnds();
    }

    @ParameterizedTest
    @CsvSource({
        "GET http://shop.test/ HTTP/1.1, 405",
        "CONNECT shop.test HTTP/1.1, 403",
        "CONNECT shop.test:0 HTTP/1.1, 403",
        "CONNECT shop.test:70000 HTTP/1.1, 403",
        "CONNECT :80 HTTP/1.1, 403",
        "CONNECT shop.test:80 HTTP/1.1|Content-Length: 5, 400",
        "CONNECT shop.test:80 HTTP/1.1|Transfer-Encoding: chunked, 400",
        "nonsense, 400"
    })
    void anythingButAWellFormedConnectIsRefused(String lines, int status) throws IOException {
        Wire actor = reachGateway(ACTOR_TLS).send(lines.replace("|", "\r\n") + "\r\n\r\n");

        assertThat(actor.readMessage().status()).isEqualTo(status);
        actor.assertEnds();
        assertThat(policies.askedAbout).isEmpty();
    }

    @Test
    void aProtocolThatIsNeitherTlsNorHttpIsRefused() throws IOException {
        assertThat(openTunnel(80).send(new byte[] {0, 0, 0, 8}).readMessage().status())
                .isEqualTo(400);
        assertThat(openTunnel(80).send("SSH-2.0-client\r\n").readMessage().status())
                .isEqualTo(400);
        assertThat(dialled).isEmpty();
    }

    @Test
    void anAddressInUseIsNamed() {
        EgressConfig sameAddress = EgressConfig.of(gateway().address(), GATEWAY_TLS);

        assertThatThrownBy(() -> EgressGateway.start(sameAddress, policies, meters))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining(
                        "cannot listen on 127.0.0.1:" + gateway().address().getPort());
    }

    /** A certificate with the identity extension of {@link #ACTOR}, and whatever else {@code content} says. */
    private static Credential odd(Consumer<CertificateSpec> content) {
        byte[] claims = "{\"Atespace\":\"shop\",\"ActorName\":\"agent\",\"ActorUid\":\"uid-1\"}"
                .getBytes(StandardCharsets.UTF_8);
        return CA.issue(spec -> content.accept(spec.extension(ActorCertificates.DEFAULT.extensionOid(), claims)));
    }
}
