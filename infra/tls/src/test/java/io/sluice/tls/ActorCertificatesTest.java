package io.sluice.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ActorCertificatesTest {
    private static final CertificateAuthority CA = CertificateAuthority.create("test");
    private static final ActorCertificates FORMAT = ActorCertificates.DEFAULT;
    private static final ActorIdentity ACTOR = ActorIdentity.parse("shop/cart/u1");
    private static final String URI = "spiffe://substrate-actor.local/worker-for-actor/shop/cart";
    private static final String CLAIMS = "{'Atespace':'shop','ActorName':'cart','ActorUid':'u1'}";

    @Test
    void readsTheIdentityAsSubstrateWritesIt() {
        assertThat(FORMAT.identity(leaf(CLAIMS, spec -> spec.uri(URI)))).isEqualTo(ACTOR);
        assertThat(FORMAT.identity(leaf(CLAIMS.replace("}", ",'Purpose':'atunnel'}"), spec -> spec.uri(URI))))
                .isEqualTo(ACTOR);
    }

    @Test
    void anotherTrustDomainIsAcceptedOnlyWhereItIsConfigured() {
        ActorCertificates other = new ActorCertificates("other.test", FORMAT.extensionOid());
        X509Certificate leaf = CA.issueActor(ACTOR, other, Duration.ofHours(1)).leaf();

        assertThat(other.identity(leaf)).isEqualTo(ACTOR);
        assertRefused(leaf, "one URI name");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                URI + "?x=1",
                URI + "#x",
                URI + "/more",
                URI + "/",
                "spiffe://substrate-actor.local/worker-for-actor/shop",
                "spiffe://substrate-actor.local/worker-for-actor/shop/other",
                "spiffe://substrate-actor.local/actor/shop/cart",
                "spiffe://user@substrate-actor.local/worker-for-actor/shop/cart"
            })
    void refusesAnyOtherUri(String uri) {
        assertRefused(leaf(CLAIMS, spec -> spec.uri(uri)), "URI name");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "not json",
                "{'Atespace':'shop','ActorName':'cart'}",
                "{'Atespace':'shop','ActorName':'cart','ActorUid':''}",
                "{'Atespace':'shop','ActorName':'cart','ActorUid':1}",
                "{'Atespace':'shop','ActorName':'cart','ActorUid':'u1','ActorUid':'u2'}",
                "{'Atespace':'shop','ActorName':'cart','ActorUid':'u1','Purpose':'other'}",
                CLAIMS + "{}"
            })
    void refusesAnyOtherExtension(String claims) {
        assertRefused(leaf(claims, spec -> spec.uri(URI)), "");
    }

    @Test
    void refusesWhatIsNotAnActorsLeaf() {
        assertRefused(leaf(CLAIMS, spec -> spec.uri(URI).serverOnly()), "client authentication");
        assertRefused(leaf(CLAIMS, spec -> spec.uri(URI).authority("ca")), "is a CA");
        assertRefused(leaf(CLAIMS, spec -> spec.host("cart.test")), "one URI name");
        assertRefused(leaf(CLAIMS, spec -> spec.uri(URI).uri(URI + "2")), "one URI name");
        assertRefused(CA.issue(spec -> spec.uri(URI)).leaf(), "no Actor UID");
    }

    @Test
    void noAllowListAdmitsAnActor() {
        X509Certificate actor = leaf(CLAIMS, spec -> spec.uri(URI));

        assertThat(AllowList.of(List.of(URI)).allows(actor)).isFalse();
        assertThat(AllowList.ANYONE.allows(actor)).isFalse();
    }

    @Test
    void anAllowListAdmitsExactlyWhatItLists() {
        AllowList list = AllowList.of(List.of("spiffe://a.test/one"));

        assertThat(list.allows(CA.issue(spec -> spec.uri("spiffe://a.test/one")).leaf()))
                .isTrue();
        assertThat(list.allows(
                        CA.issue(spec -> spec.uri("spiffe://a.test/one2")).leaf()))
                .isFalse();
        assertThat(list.allows(Peer.ANONYMOUS)).isFalse();
    }

    private static X509Certificate leaf(String claims, Consumer<CertificateSpec> rest) {
        byte[] json = claims.replace('\'', '"').getBytes(UTF_8);
        return CA.issue(spec -> rest.accept(spec.extension(FORMAT.extensionOid(), json)))
                .leaf();
    }

    private static void assertRefused(X509Certificate leaf, String reason) {
        assertThatThrownBy(() -> FORMAT.identity(leaf))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(reason);
    }
}
