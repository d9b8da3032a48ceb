package io.sluice.pep.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rule cases through sockets. The last column is the host that is reached, and is blank for a denial. */
class VerdictTest extends GatewayFixture {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            A2  | http(shop.test)             | shop.test         | 80   | shop.test
            A3  | http(shop.test)             | shop.example      | 80   |
            A4  | http(shop.test)             | eu.shop.test      | 80   |
            A5  | http(shop.test)             | myshop.test       | 80   |
            A6  | http(*.shop.test)           | eu.shop.test      | 80   | eu.shop.test
            A8  | http(*.shop.test)           | x.eu.shop.test    | 80   |
            A9  | http(*.shop.test)           | .shop.test        | 80   |
            A10 | http(*.test)                | shop.test         | 80   | shop.test
            A12 | http(*)                     | x.eu.shop.test    | 80   | x.eu.shop.test
            A13 | http(blog.test shop.test)   | shop.test         | 80   | shop.test
            A14 | http(eu.shop.test)          | EU.Shop.test      | 80   | eu.shop.test
            A16 | http(*)                     | 198.51.100.4      | 80   | 198.51.100.4
            A18 | http(shop.test *.shop.test) | 198.51.100.4      | 80   |
            A21 | http(shop.test; 3000)       | shop.test         | 3000 | shop.test
            A22 | http(shop.test; 3000)       | shop.test         | 80   |
            A23 | http(shop.test; all)        | shop.test         | 3000 | shop.test
            A25 | pass(*; all)                | shop.test         | 80   |
            A26 | http(*)                     | ''                | 80   |
            A27 | http(*)                     | sh op.test        | 80   |
            A29 | http(*)                     | shop.test:0       | 80   |
            A30 | http(*)                     | shop.test:70000   | 80   |
            A32 | http(*)                     | café.test         | 80   |
            A33 | http(*)                     | [fe80::2%25en0]:80 | 80  |
            A34 | http(*)                     | shop.test/cart    | 80   |
            P1 apex     | http(*.shop.test)   | shop.test         | 80   |
            P2 punycode | http(strasse.test)  | xn--strae-oqa.test | 80  |
            P2 sharp s  | http(strasse.test)  | straße.test       | 80   |
            port in Host is not dialled | http(shop.test)       | shop.test:3000 | 80 | shop.test
            port in Host is not matched | http(shop.test; 3000) | shop.test:3000 | 80 |
            effects need their header | http(*) , http(shop.test)+fx | shop.test | 80 | shop.test
            """)
    void aCleartextRequestGoesOnlyWhereARuleAllows(String id, String policy, String host, int port, String reached)
            throws IOException {
        policies.grant(policy);
        assertRequest(host, port, reached);
    }

    // A1: no tunnel opens for it, so no request can be made.
    @Test
    void anEmptyPolicyForwardsNoRequestSentBehindTheConnect() throws IOException {
        policies.grant("[]");
        Wire actor = reachGateway(ACTOR_TLS).send(connectTo("192.0.2.1:80") + GET);

        assertThat(actor.readMessage().status()).isEqualTo(403);
        actor.assertEnds();
        assertThat(dialled).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            C1 is not intercepted | https(shop.test) | shop.test | 443 |
            C2 | https(shop.test)   | shop.test     | 9443 |
            C5 | pass(db.test; all) | db.test       | 9443 | db.test
            C6 | http(shop.test)    | shop.test     | 443  |
            C7 | M                  | pin.shop.test | 443  | pin.shop.test
            C8 is not intercepted | M | eu.shop.test | 443 |
            a better https rule wins | pass(*; all) , https(shop.test) | shop.test | 443 |
            P1 apex     | pass(*.shop.test; 443)  | shop.test          | 443 |
            P1 nested   | pass(*.shop.test; 443)  | x.eu.shop.test     | 443 |
            P1 suffix   | pass(*.shop.test; 443)  | notshop.test       | 443 |
            P2 punycode | pass(strasse.test; 443) | xn--strae-oqa.test | 443 |
            P2 sharp s  | pass(*; 443)            | straße.test        | 443 |
            an address is no server name | pass(*; 443) | 198.51.100.4 | 443 |
            """)
    void aClientHelloGoesOnlyWhereARuleAllows(String id, String policy, String name, int port, String reached)
            throws IOException {
        policies.grant(policy.equals("M") ? MIXED : policy);
        assertHello(name, port, reached);
    }

    // P1
    @Test
    void caseAndATrailingDotChangeNoVerdictEvenInATurkishLocale() throws IOException {
        policies.grant("http(api.example.test) , pass(api.example.test; 443)");
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        try {
            for (String spelling : new String[] {"api.example.test", "API.Example.TEST", "api.example.test."}) {
                assertRequest(spelling, 80, "api.example.test");
                assertHello(spelling, 443, "api.example.test");
            }
        } finally {
            Locale.setDefault(before);
        }
    }

    private void assertRequest(String host, int port, String reached) throws IOException {
        Wire actor = openTunnel(port).send(get(host).getBytes(UTF_8));
        if (reached != null) {
            Wire origin = acceptOrigin();
            assertThat(origin.readHead()).contains("Host: " + host + "\r\n");
            origin.send(OK.replace("OK\r\n", "OK\r\nConnection: close\r\n"));
        }
        Wire.Message answer = actor.readMessage();
        assertThat(answer.status()).isEqualTo(reached == null ? 403 : 200);
        assertThat(answer.body()).hasLineCount(1).startsWith(reached == null ? "egress denied: " : "ok");
        assertReached(reached, port);
    }

    private void assertHello(String name, int port, String reached) throws IOException {
        byte[] hello = Hellos.forName(name);
        Wire actor = openTunnel(port).send(hello);
        if (reached == null) {
            actor.assertEnds();
        } else {
            assertThat(acceptOrigin().in().readNBytes(hello.length)).isEqualTo(hello);
        }
        assertReached(reached, port);
    }

    private void assertReached(String host, int port) {
        if (host == null) {
            assertThat(resolved).isEmpty();
            assertThat(dialled).isEmpty();
            return;
        }
        assertThat(dialled).hasSize(1);
        assertThat(dialled.getFirst().getPort()).isEqualTo(port);
        assertThat(resolved.isEmpty() ? dialled.getFirst().getHostString() : resolved.getFirst())
                .isEqualTo(host);
        resolved.clear();
        dialled.clear();
    }
}
