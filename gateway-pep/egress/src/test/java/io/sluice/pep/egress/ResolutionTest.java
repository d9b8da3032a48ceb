package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.proxy.dial.DnsLookup;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** P5, with real DNS from a stub, and a dialer that records each address and refuses it. */
class ResolutionTest extends GatewayFixture {
    private final DnsStub dns = new DnsStub();
    private DnsLookup lookup;

    @BeforeEach
    void useTheStub() {
        policies.grant("http(*; all) , pass(*; 443)");
        lookup = new DnsLookup(new SingletonDnsServerAddressStreamProvider(dns.address()));
        config = config.withNameLookup(lookup).withDialer((loop, address) -> {
            dialled.add(address);
            return loop.newFailedFuture(new ConnectException("recorded"));
        });
    }

    @AfterEach
    void stopTheStub() {
        dns.close();
    }

    @Test
    void aNameWithOnlyInternalAddressesIsNeverDialled() throws IOException {
        dns.answerNext("127.0.0.1", "169.254.169.254");
        assertThat(openTunnel(80).send(GET).readMessage().status()).isEqualTo(403);

        dns.answerNext("127.0.0.1");
        openTunnel(443).send(Hellos.forName("shop.test")).assertEnds();

        assertThat(dialled).isEmpty();
        assertThat(decisions("http", "forbidden_address")).isEqualTo(1);
        assertThat(decisions("tls", "forbidden_address")).isEqualTo(1);
    }

    @Test
    void onlyTheCheckedAddressesOfOneAnswerAreDialled() throws IOException {
        dns.answerNext("127.0.0.1", "203.0.113.1", "169.254.169.254", "203.0.113.2");
        dns.answerNext("127.0.0.1");

        assertThat(openTunnel(80).send(GET).readMessage().status()).isEqualTo(502);

        assertThat(dns.asked).containsExactly("shop.test.");
        assertThat(dialled)
                .extracting(address -> address.getAddress().getHostAddress())
                .containsExactly("203.0.113.1", "203.0.113.2");
    }

    @Test
    void anAnswerThatChangesIsCheckedAgain() throws IOException {
        dns.answerNext("203.0.113.1");
        dns.answerNext("169.254.169.254");
        Wire actor = openTunnel(80);
        assertThat(actor.send(GET).readMessage().status()).isEqualTo(502);

        // Netty keeps even an answer without a lifetime until its event loop next runs timers.
        await().until(() -> actor.send(GET).readMessage().status() == 403);

        assertThat(dialled)
                .allMatch(address -> address.getAddress().getHostAddress().equals("203.0.113.1"));
    }

    @Test
    void aNameThatDoesNotResolveGives503() throws IOException {
        assertThat(openTunnel(80).send(GET).readMessage().status()).isEqualTo(503);
        assertThat(dns.asked).containsOnly("shop.test.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "[::1]", "[::ffff:169.254.169.254]", "[64:ff9b::a9fe:a9fe]", "localhost"})
    void aWildcardRuleDoesNotReachInternalAddresses(String host) throws IOException {
        Wire actor = openTunnel(80).send(GET.replace("shop.test", host));

        assertThat(actor.readMessage().body()).contains("never dials");
        assertThat(dialled).isEmpty();
    }

    @Test
    void aHostsFileComesBeforeDnsAndAnAllowedOriginIsReallyDialled(@TempDir Path dir) throws IOException {
        Path hosts = Files.writeString(dir.resolve("hosts"), "\uFEFF127.0.0.1 other.test SHOP.test # ours\r\n");
        config = EgressConfig.of(new InetSocketAddress(LOOPBACK, 0), GATEWAY_TLS)
                .withTimeouts(config.timeouts())
                .withNameLookup(lookup)
                .withHostsFile(hosts)
                .withAllowedUpstream((InetSocketAddress) originListener.getLocalSocketAddress());

        openTunnel(originListener.getLocalPort()).send(GET);
        assertThat(acceptOrigin().readHead()).isEqualTo(GET);

        Wire toTheGatewayItself = openTunnel(gateway().address().getPort()).send(GET);
        assertThat(toTheGatewayItself.readMessage().status()).isEqualTo(403);
        assertThat(dns.asked).isEmpty();
    }

    @Test
    void aMissingHostsFileIsAnError(@TempDir Path dir) {
        assertThatThrownBy(() -> config.withHostsFile(dir.resolve("absent")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("does not exist");
    }
}
