package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import com.google.protobuf.TextFormat;
import io.grpc.Status;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Rules;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.audit.AuditRecord;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.pep.egress.credential.SubstrateStub;
import io.sluice.pep.egress.credential.SubstrateStub.Call;
import io.sluice.pep.egress.intercept.Interceptor;
import io.sluice.pep.egress.intercept.OriginTls;
import io.sluice.pep.testing.Wire;
import io.sluice.proto.substrate.EgressPolicy;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** Credentials on their way through the gateway. After each test, no secret may be in a log or an audit record. */
class CredentialInjectionTest extends GatewayFixture {
    private static final String SECRET = "hunter2";
    private static final String POLICY = """
            rules { http { hostnames: 'llm.shop.test' effects {
              replace_headers { header: 'X-Key' prefix: 'Key ' credential_uri: 'ate-secret://vault.test/kv/llm' }
              replace_headers { header: 'Authorization' prefix: 'Bearer '
                                actor_jwt { audiences: 'llm' expiration_seconds: 600 } }
              replace_headers { header: 'X-Lost' credential_uri: 'ate-secret://nowhere.test/kv/a' } } } }
            rules { http { hostnames: '*.shop.test' effects {
              replace_headers { header: 'X-Other' credential_uri: 'ate-secret://vault.test/kv/other' } } } }
            rules { http { hostnames: 'plain.test' } }
            rules { http { hostnames: 'moved.test' effects {
              replace_headers { header: 'Host' credential_uri: 'ate-secret://vault.test/kv/llm' } } } }
            rules { https { hostnames: 'tls.test' effects {
              replace_headers { header: 'X-Key' credential_uri: 'ate-secret://vault.test/kv/tls' } } } }
            """;
    private static final Logger OWN_LOG = (Logger) LoggerFactory.getLogger("io.sluice");
    private static final SubstrateStub SUBSTRATE = new SubstrateStub();
    private static final Credentials CREDENTIALS = SUBSTRATE.asEverySource("vault.test");

    private final List<AuditRecord> audited = new CopyOnWriteArrayList<>();
    private final List<String> logged = new CopyOnWriteArrayList<>();
    private final Level usualLevel = OWN_LOG.getLevel();
    private final AppenderBase<ILoggingEvent> recorder = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            logged.add(event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
    };

    @BeforeEach
    void recordEverything() throws IOException {
        SUBSTRATE.reset();
        policies.grant(CompiledPolicy.compile(
                Rules.withDefaults(TextFormat.parse(POLICY, EgressPolicy.class).getRulesList())));
        config = config.withCredentials(CREDENTIALS).withAudit(audited::add);
        recorder.start();
        OWN_LOG.addAppender(recorder);
        OWN_LOG.setAdditive(false);
        OWN_LOG.setLevel(Level.TRACE);
    }

    @AfterEach
    void checkThatNothingLeakedAndNothingMoreWasFetched() {
        gateway().close();
        OWN_LOG.setLevel(usualLevel);
        OWN_LOG.setAdditive(true);
        OWN_LOG.detachAppender(recorder);
        assertThat(logged).noneMatch(line -> line.contains(SECRET));
        assertThat(audited).isNotEmpty().noneMatch(record -> record.toString().contains(SECRET));
        assertThat(SUBSTRATE.untaken()).isEmpty();
    }

    @AfterAll
    static void stopSubstrate() {
        CREDENTIALS.close();
        SUBSTRATE.close();
    }

    @Test
    void aHeaderIsFetchedAndReplacedOnlyIfTheRequestHasIt() throws Exception {
        Wire actor = openTunnel(80).send(get("llm.shop.test"));
        Wire origin = acceptOrigin();
        assertThat(exchange(actor, origin)).doesNotContainIgnoringCase("x-key").doesNotContain("Bearer");

        actor.send(get("llm.shop.test", "x-key:", "X-KEY: placeholder"));
        SUBSTRATE.next().answer(SECRET);
        assertThat(values(exchange(actor, origin), "X-Key")).containsExactly("Key " + SECRET);

        actor.send(get("llm.shop.test", "Authorization: placeholder"));
        SUBSTRATE.next().answer(SECRET + ".jwt");
        assertThat(values(exchange(actor, origin), "Authorization")).containsExactly("Bearer " + SECRET + ".jwt");
    }

    @Test
    void onlyTheDecidingRulesEffectsApplyAndOnlyToItsHost() throws Exception {
        String[] both = {"X-Key: mine", "X-Other: mine"};
        Wire actor = openTunnel(80).send(get("llm.shop.test", both));
        SUBSTRATE.next().answer(SECRET + "-llm");
        String exact = exchange(actor, acceptOrigin());

        actor.send(get("cdn.shop.test", both));
        Call second = SUBSTRATE.next();
        second.answer(SECRET + "-other");
        String wildcard = exchange(actor, acceptOrigin());

        actor.send(get("plain.test", both));
        String plain = exchange(actor, acceptOrigin());

        assertThat(exact).contains("Key " + SECRET + "-llm", "X-Other: mine");
        assertThat(second.text(1)).isEqualTo("ate-secret://vault.test/kv/other");
        assertThat(wildcard).contains("X-Key: mine", SECRET + "-other").doesNotContain("-llm");
        assertThat(plain).contains(both).doesNotContain(SECRET);
        assertThat(resolved).containsExactly("llm.shop.test", "cdn.shop.test", "plain.test");
    }

    @Test
    void twoActorsNeverSeeEachOthersSecrets() throws Exception {
        Wire shop = openTunnel(80).send(get("llm.shop.test", "X-Key: x"));
        Call shops = SUBSTRATE.next();
        Wire bank =
                reachGateway(actingAs(ActorIdentity.parse("bank/teller/uid-2"))).send(connectTo("192.0.2.1:80"));
        assertThat(bank.readMessage().status()).isEqualTo(200);
        bank.send(get("llm.shop.test", "X-Key: x"));
        Call banks = SUBSTRATE.next();

        banks.answer(SECRET + "-bank");
        assertThat(values(exchange(bank, acceptOrigin()), "X-Key")).containsExactly("Key " + SECRET + "-bank");
        shops.answer(SECRET + "-shop");
        assertThat(values(exchange(shop, acceptOrigin()), "X-Key")).containsExactly("Key " + SECRET + "-shop");
        assertThat(shops.text(2)).endsWith("/actor/shop/agent");
        assertThat(banks.text(2)).endsWith("/actor/bank/teller");
    }

    @ParameterizedTest
    @CsvSource({
        "PERMISSION_DENIED,403,credential_denied",
        "INTERNAL,502,credential_failed",
        "UNAVAILABLE,503,credential_unavailable"
    })
    void aProvidersFailureForwardsNothing(Status.Code code, int status, String outcome) throws Exception {
        Wire actor = openTunnel(80).send(get("llm.shop.test", "X-Key: x"));
        SUBSTRATE.next().fail(code.toStatus().withDescription("cannot send " + SECRET));

        assertRefused(actor, status, outcome);
    }

    @Test
    void aSecretThatWouldSplitTheRequestForwardsNothing() throws Exception {
        Wire actor = openTunnel(80).send(get("llm.shop.test", "X-Key: x"));
        SUBSTRATE.next().answer(SECRET + "\r\nX-Admin: 1");

        assertRefused(actor, 502, "credential_failed");
    }

    @Test
    void oneFailureAmongSeveralEffectsForwardsNothing() throws Exception {
        Wire actor = openTunnel(80).send(get("llm.shop.test", "X-Key: x", "X-Lost: x"));
        SUBSTRATE.next().answer(SECRET);

        assertRefused(actor, 500, "credential_misconfigured");
    }

    @Test
    void anEffectCannotRewriteTheHost() throws Exception {
        assertRefused(openTunnel(80).send(get("moved.test")), 500, "credential_misconfigured");
    }

    @Test
    void traceCannotReflectASecret() throws Exception {
        Wire actor = openTunnel(80).send(get("llm.shop.test", "X-Key: x").replace("GET", "TRACE"));

        assertThat(actor.readMessage().status()).isEqualTo(403);
        assertThat(dialled).isEmpty();
    }

    @Test
    void aSecretThatArrivesAfterARevocationGoesNowhere() throws Exception {
        Wire actor = openTunnel(80).send(get("llm.shop.test", "X-Key: x"));
        Call call = SUBSTRATE.next();
        policies.revoke(Revocation.REMOVED);
        actor.assertIsResetWithNothingSent();
        call.answer(SECRET + "-late");

        // This answer follows the late one on the provider's connection.
        Wire next = openTunnel(80).send(get("cdn.shop.test", "X-Other: x"));
        SUBSTRATE.next().answer(SECRET);
        assertThat(exchange(next, acceptOrigin())).doesNotContain("-late");
        assertThat(resolved).containsExactly("cdn.shop.test");
    }

    @Test
    void anHttpsRulePutsTheSecretInsideVerifiedTls() throws Exception {
        SSLContext originTls = presenting(CA.issueService("spiffe://test/origin", List.of("tls.test"), HOUR));
        try (Interceptor interceptor = Interceptor.of(CA)) {
            config = config.withInterceptor(interceptor)
                    .withOriginTls(OriginTls.trusting(List.of(CA.credential().leaf())));
            try (Socket tcp = new Socket(LOOPBACK, gateway().address().getPort())) {
                Socket outer = ACTOR_TLS.getSocketFactory().createSocket(tcp, "localhost", 443, false);
                Wire tunnel = new Wire(tcp, outer).send(connectTo("192.0.2.1:443"));
                assertThat(tunnel.readMessage().status()).isEqualTo(200);
                Wire actor = new Wire(tcp, ACTOR_TLS.getSocketFactory().createSocket(outer, "tls.test", 443, false));
                actor.send(get("tls.test", "X-Key: placeholder"));
                SUBSTRATE.next().answer(SECRET);

                try (Socket accepted = originListener.accept()) {
                    Wire origin =
                            new Wire(accepted, originTls.getSocketFactory().createSocket(accepted, null, false));
                    assertThat(values(exchange(actor, origin), "X-Key")).containsExactly(SECRET);
                }
            }
        }
    }

    private void assertRefused(Wire actor, int status, String outcome) throws IOException {
        Wire.Message refusal = actor.readMessage();
        assertThat(refusal.status()).isEqualTo(status);
        assertThat(refusal.body()).contains("credential");
        assertThat(refusal.toString()).doesNotContain(SECRET);
        assertThat(decisions("http", outcome)).isOne();
        assertThat(dialled).isEmpty();
    }

    /** Has the origin answer the request that is on its way, and returns the head that the origin saw. */
    private static String exchange(Wire actor, Wire origin) throws IOException {
        String head = origin.readHead();
        origin.send(OK);
        assertThat(actor.readMessage().body()).isEqualTo("ok");
        return head;
    }

    private static List<String> values(String head, String name) {
        return head.lines()
                .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
                .map(line -> line.substring(name.length() + 1).strip())
                .toList();
    }
}
