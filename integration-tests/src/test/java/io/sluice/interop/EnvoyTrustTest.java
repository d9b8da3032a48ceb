package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.sluice.harness.Envoy;
import io.sluice.harness.TestRoot;
import io.sluice.interop.EnvoySite.Actor;
import io.sluice.pep.testing.Wire.Message;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Whom Envoy believes: neither callers nor Actors about routes, and nobody without the right certificate. */
@ParameterizedClass
@ValueSource(strings = {"envoy.yaml", "envoy-hit-path.yaml"})
class EnvoyTrustTest {
    private final String config;

    @AutoClose
    private final EnvoySite site;

    EnvoyTrustTest(String config, @TempDir Path dir) {
        this.config = config;
        site = new EnvoySite(config, dir, 1);
    }

    @Test
    void aStaleHeaderFromAnActorDoesNothing() throws IOException {
        Actor actor = site.warmActor();

        Message reply = site.send(actor.request("POST", "/order", "an order", "reply-status: 421"));

        assertThat(reply.status()).isEqualTo(421);
        assertThat(reply.head()).contains("x-envoy-attempt-count: 1").doesNotContain("stale");
        assertThat(actor.server.deliveries("/order")).isOne();
        assertThat(site.count("extproc.retries")).isZero();
        assertThat(site.count("cache.evictions", "cause", "stale")).isZero();
    }

    @Test
    void aCallersRoutingHeadersDoNothing() throws IOException {
        Actor actor = site.newActor();
        // Were a request steered to the other worker, this would answer it with a greeting.
        site.workers.get(1).host(actor.name);
        InetSocketAddress other = site.workers.get(1).proxyAddress();
        String request = actor.request(
                "POST",
                "/order",
                "an order",
                "sluice-cache-hit: 1",
                "x-ate-target-port: 22",
                "x-envoy-original-dst-host: " + other.getHostString() + ":" + other.getPort(),
                "sluice-attempt: retry",
                "x-envoy-attempt-count: 2",
                "x-ate-assignment-stale: true");

        Message cold = site.send(request);
        Message warm = site.send(request);
        assertThat(site.count("extproc.retries")).isZero();
        actor.move();
        Message retried = site.send(request);

        assertThat(List.of(cold, warm, retried)).extracting(Message::body).containsOnly("an order");
        assertThat(retried.head()).contains("x-envoy-attempt-count: 2");
        assertThat(actor.ports).containsExactly(80, 80, 80);
    }

    @Test
    void aRequestMustNameExactlyOneActor() throws IOException {
        Actor actor = site.warmActor();
        String named = "ate-target-actor: " + actor.name + "\r\n";

        for (String headers :
                List.of("", named + named, "ate-target-actor: nonsense\r\n", "ate-target-actor: no/one\r\n")) {
            assertThat(site.send("GET / HTTP/1.1\r\nhost: shop.test\r\n" + headers + "\r\n")
                            .status())
                    .as(headers)
                    .isEqualTo(404);
        }
        assertThat(actor.server.deliveries("/")).isZero();
    }

    @Test
    void aWorkerWithAnotherIdGetsNothingEvenIfEnvoyIsConnectedToIt() throws IOException {
        site.warmActor();
        Actor actor = site.newActor();
        actor.claimedWorkerId = EnvoySite.workerId(1);

        for (String method : List.of("GET", "POST")) {
            Message reply = site.send(actor.request(method, "/", ""));

            assertThat(reply.status()).isEqualTo(503);
            assertThat(reply.head()).doesNotContain("stale");
        }
        assertThat(actor.ports).isEmpty();
        assertThat(site.envoy.stat("cluster.workers.ssl.fail_verify_san")).isPositive();
    }

    @Test
    void aBindingWithoutAnIdIsNeverUsed(@TempDir Path dir) throws IOException {
        // The server always sends one, so Envoy is made to look for it under another name.
        String blind = Files.readString(Envoy.SHIPPED.resolve(config)).replace(":worker_spiffe_id)", ":absent)");
        Path file = Files.writeString(dir.resolve("blind.yaml"), blind);
        try (EnvoySite blinded = new EnvoySite(file.toString(), dir, 1)) {
            Actor actor = blinded.newActor();

            assertThat(blinded.send(actor.request("GET", "/", "")).status()).isEqualTo(503);
            assertThat(actor.ports).isEmpty();
            assertThat(blinded.envoy.stat("cluster.workers.ssl.fail_verify_san"))
                    .isPositive();
        }
    }

    @Test
    void anUnlistedCallerIsRefusedOnBothListeners() throws IOException {
        Actor actor = site.warmActor();
        SSLContext stranger = TestRoot.tls("spiffe://example.com/stranger").jdkContext();

        for (HostAndPort listener : List.of(site.envoy.address(), site.envoy.connectAddress())) {
            assertThatThrownBy(() -> site.connect(listener, stranger, "http/1.1")
                            .send(actor.request("GET", "/", ""))
                            .readHead())
                    .isInstanceOf(IOException.class);
            assertThat(site.envoy.stat("listener." + listener.toString().replace(':', '_') + ".ssl.fail_verify_san"))
                    .isOne();
        }
        assertThat(actor.server.deliveries("/")).isZero();
    }

    @Test
    void withoutExtProcNothingNewIsRouted() throws IOException {
        Actor actor = site.newActor();
        site.extProc.close();

        assertThat(site.send(actor.request("GET", "/", "")).status()).isEqualTo(503);
        assertThat(site.envoy.stat("cluster.workers.upstream_cx_total")).isZero();
    }

    @Test
    void aRenewedCertificateIsTakenUpWithoutARestart() throws IOException {
        Certificate before = served();

        site.envoy.renewCertificate(TestRoot.CA);

        await().until(() -> !served().equals(before));
    }

    private Certificate served() throws IOException {
        HostAndPort listener = site.envoy.address();
        // A new context each time, so that no session is resumed.
        try (SSLSocket tls = (SSLSocket)
                EnvoySite.CALLER.jdkContext().getSocketFactory().createSocket(listener.getHost(), listener.getPort())) {
            return tls.getSession().getPeerCertificates()[0];
        }
    }
}
