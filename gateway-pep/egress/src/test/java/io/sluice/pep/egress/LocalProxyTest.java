package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.forward.ActorTls;
import io.sluice.pep.forward.ForwardConfig;
import io.sluice.pep.forward.ForwardProxy;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Pem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The proxy of {@code sluice forward}, between a client and the gateway. */
class LocalProxyTest extends GatewayFixture {
    private final List<Wire> clients = new ArrayList<>();
    private volatile Instant now = Instant.now();
    private Path bundle;
    private Path roots;
    private String gatewayName = "localhost";
    private int maxClients = 100;
    private Duration silenceLimit = HOUR;
    private ActorTls tls;
    private ForwardProxy proxy;

    @BeforeEach
    void writeFiles(@TempDir Path dir) {
        bundle = dir.resolve("agent.pem");
        roots = dir.resolve("roots.pem");
        CA.issueActor(ACTOR, ActorCertificates.DEFAULT, HOUR).write(bundle);
        Pem.writeCertificates(roots, CA.credential().chain());
    }

    @AfterEach
    void stopProxy() throws IOException {
        if (proxy != null) {
            proxy.close();
        }
        for (Wire client : clients) {
            client.close();
        }
    }

    @Test
    void aConnectIsRelayedAsTheActorAndEitherSideMayEndFirst() throws IOException {
        Ends first = relay(connect());
        first.actor().send("question").endOutput();
        assertThat(first.origin().read(100)).isEqualTo("question");
        first.origin().send("answer").endOutput();
        assertThat(first.actor().read(100)).isEqualTo("answer");

        Ends second = relay(connect());
        second.origin().endOutput();
        second.actor().assertEnds();
        second.actor().send("last words").endOutput();
        assertThat(second.origin().read(100)).isEqualTo("last words");

        assertThat(policies.askedAbout).containsOnly(ACTOR);
        awaitAllReleased();
    }

    @Test
    void bytesSentBehindAConnectAreKept() throws IOException {
        Wire client = client().send(connectTo("shop.test:80") + GET);

        assertThat(client.readMessage().status()).isEqualTo(200);
        assertThat(acceptOrigin().readHead()).startsWith("GET / ");
    }

    @Test
    void aSlowClientGetsANewTunnelForItsFirstBytes() throws IOException {
        Wire client = connect();
        awaitAllReleased();

        relay(client).origin().send("welcome");

        assertThat(client.read(7)).isEqualTo("welcome");
        assertThat(policies.askedAbout).hasSize(2);
    }

    @Test
    void aSlowClientIsResetIfThePolicyWentMeanwhile() throws IOException {
        Wire client = connect();
        awaitAllReleased();
        policies.refuse(Refusal.NO_POLICY);

        client.send(Hellos.forName("shop.test")).assertIsResetWithNothingSent();

        assertThat(dialled).isEmpty();
    }

    @Test
    void requestsOnOneConnectionEachGoToTheirOwnHostAndPort() throws IOException {
        policies.grant("http(*.shop.test; 80 8080)");
        Wire client = client();

        client.send(proxyGet("a.shop.test"));
        Wire origin = acceptOrigin();
        assertThat(origin.readHead()).startsWith("GET /path?q HTTP/1.1").doesNotContainIgnoringCase("proxy-");
        origin.send(OK);
        assertThat(client.readMessage().body()).isEqualTo("ok");

        client.send(proxyGet("a.shop.test"));
        origin.readHead();
        origin.send(OK);
        assertThat(client.readMessage().body()).isEqualTo("ok");

        for (String authority : List.of("a.shop.test:8080", "b.shop.test:8080", "c.shop.test")) {
            client.send(proxyGet(authority));
            origin = acceptOrigin();
            assertThat(origin.readHead()).contains(authority + "\r\n");
            origin.send(OK);
            assertThat(client.readMessage().body()).isEqualTo("ok");
        }

        assertThat(resolved).containsExactly("a.shop.test", "a.shop.test", "b.shop.test", "c.shop.test");
        assertThat(dialled).map(InetSocketAddress::getPort).containsExactly(80, 8080, 8080, 80);
        client.close();
        awaitAllReleased();
    }

    @Test
    void aRefusedRequestKeepsItsReasonAndItsConnection() throws IOException {
        Wire client = client();

        assertRefused(client.send(proxyGet("other.test")), 403, "other.test");
        assertRefused(client.send(proxyGet("shop.test:81")), 403, "81");
        assertRefused(client.send(proxyGet("shop.test:0")), 400, "shop.test:0");
        assertThat(dialled).isEmpty();

        client.send(proxyGet("shop.test"));
        assertThat(acceptOrigin().readHead()).startsWith("GET /path");
    }

    @Test
    void aRefusedActorHearsTheGatewaysOwnAnswer() throws IOException {
        for (Refusal refusal : Refusal.values()) {
            policies.refuse(refusal);
            Wire.Message direct = sendConnect(80).readMessage();

            assertRefused(client().send(connectTo("shop.test:443")), direct.status(), direct.body());
            assertRefused(client().send(proxyGet("shop.test")), direct.status(), direct.body());
        }
    }

    @Test
    void aRevocationResetsRelaysResponsesAndRequestsThatAwaitOne() throws IOException {
        Wire relayed = relay(connect()).actor();
        Wire downloading = client().send(proxyGet("shop.test"));
        Wire origin = acceptOrigin();
        origin.readHead();
        origin.send("HTTP/1.1 200 OK\r\n\r\nuntil the connection ends");
        downloading.readThrough("ends");
        Wire waiting = client().send(proxyGet("shop.test"));
        acceptOrigin().readHead();

        policies.revoke(Revocation.REMOVED);

        relayed.assertIsReset();
        downloading.assertIsReset();
        waiting.assertIsResetWithNothingSent();
    }

    @Test
    void anOriginThatRefusesAnUploadEarlyIsHeard() throws IOException {
        Wire client =
                client().send("PUT http://shop.test/ HTTP/1.1\r\nHost: shop.test\r\nContent-Length: 99\r\n\r\nab");
        Wire origin = acceptOrigin();
        origin.readHead();

        origin.send("HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno");

        assertRefused(client, 413, "no");
        client.assertEnds();
    }

    @Test
    void aClientThatVanishesLeavesNoTunnel() throws IOException {
        var answering = policies.delayAnswers();
        Wire connecting = client().send(connectTo("shop.test:443"));
        Wire requesting = client().send(proxyGet("shop.test"));
        await().until(() -> policies.askedAbout.size() == 2);

        connecting.reset();
        requesting.reset();

        await().until(() -> openTunnels() == 0);
        answering.complete(null);
        awaitAllReleased();
    }

    @Test
    void aReplacedCertificateIsUsedForNewTunnelsOnly() throws IOException {
        Ends open = relay(connect());
        ActorIdentity successor = ActorIdentity.parse("shop/agent/uid-2");

        CA.issueActor(successor, ActorCertificates.DEFAULT, HOUR).write(bundle);
        await().until(() -> tls.actor().equals(successor));

        connect();
        assertThat(policies.askedAbout).startsWith(ACTOR).endsWith(successor);
        open.origin().send("still here");
        assertThat(open.actor().read(10)).isEqualTo("still here");
    }

    @Test
    void anExpiredCertificateIsNamedAsTheCause() throws IOException {
        Wire client = client();
        now = now.plus(HOUR.multipliedBy(2));

        assertRefused(client.send(connectTo("shop.test:443")), 403, "certificate expired at");
        assertThatThrownBy(this::loadFiles)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("agent.pem", "expired at");
    }

    @Test
    void aCertificateThatIsNotAnActorsIsRefusedAtTheStart() {
        CA.issueService("spiffe://test/service", List.of(), HOUR).write(bundle);

        assertThatThrownBy(this::loadFiles)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("agent.pem", "not an Actor's certificate");
    }

    @Test
    void aCertificateFromAnotherAuthorityIsNamedAsTheCause() throws IOException {
        CertificateAuthority.create("stranger")
                .issueActor(ACTOR, ActorCertificates.DEFAULT, HOUR)
                .write(bundle);

        assertRefused(client().send(connectTo("shop.test:443")), 502, "--actor-ca");
    }

    @Test
    void aGatewayWithAnotherNameIsToldNothing() throws IOException {
        gatewayName = "127.0.0.1";

        assertRefused(client().send(proxyGet("shop.test")), 502, "subject alternative names");
        assertThat(policies.askedAbout).isEmpty();
    }

    @Test
    void anUnreachableGatewayIsNamedAsTheCause() throws IOException {
        Wire client = client();
        String address = "localhost:" + gateway().address().getPort();
        gateway().close();

        assertRefused(client.send(proxyGet("shop.test")), 502, "cannot reach the gateway at " + address);
    }

    @Test
    void connectionsBeyondTheLimitAreRefusedUntilOneEnds() throws IOException {
        maxClients = 1;
        Wire first = connect();

        assertRefused(client(), 503, "limit of 1");

        first.reset();
        await().until(() -> client().send(proxyGet("other.test")).readMessage().status() == 403);
    }

    @Test
    void aSilentClientIsClosedOn() throws IOException {
        silenceLimit = BRIEF;

        client().send("CONN").assertEnds();
        connect().assertEnds();
    }

    private ActorTls loadFiles() {
        return new ActorTls(bundle, roots, ActorCertificates.DEFAULT, () -> now);
    }

    /** Starts the proxy on first use, so that a test can change its settings before. */
    private Wire client() throws IOException {
        if (proxy == null) {
            tls = loadFiles();
            HostAndPort gateway =
                    HostAndPort.fromParts(gatewayName, gateway().address().getPort());
            proxy = new ForwardProxy(
                    new ForwardConfig(new InetSocketAddress(LOOPBACK, 0), gateway, tls, maxClients, silenceLimit));
        }
        Socket socket = new Socket(LOOPBACK, proxy.address().getPort());
        Wire client = new Wire(socket, socket);
        clients.add(client);
        return client;
    }

    private Wire connect() throws IOException {
        Wire client = client().send(connectTo("shop.test:443"));
        assertThat(client.readMessage().status()).isEqualTo(200);
        return client;
    }

    private static String proxyGet(String authority) {
        return "GET http://%1$s/path?q HTTP/1.1\r\nHost: %1$s\r\nProxy-Connection: keep-alive\r\n\r\n"
                .formatted(authority);
    }

    private static void assertRefused(Wire client, int status, String reason) throws IOException {
        Wire.Message answer = client.readMessage();
        assertThat(answer.body()).contains(reason);
        assertThat(answer.status()).isEqualTo(status);
    }
}
