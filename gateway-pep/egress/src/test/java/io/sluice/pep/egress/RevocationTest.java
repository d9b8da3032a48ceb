package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.concurrent.Promise;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** X14: a tunnel is reset at whatever stage its generation ends. */
@Tag("portable")
class RevocationTest extends GatewayFixture {
    private static final byte[] HELLO = Hellos.forName("shop.test");
    private static final long MORE_THAN_BUFFERS_HOLD = 256 << 20;

    @Test
    void aLeaseRevokedBeforeTheLookupReturnsGetsNo200() throws IOException {
        CompletableFuture<Void> answers = policies.delayAnswers();
        Wire actor = sendConnect(443).send(HELLO);
        await().until(() -> !policies.held.isEmpty());

        policies.revoke(Revocation.REPLACED);
        answers.complete(null);

        actor.assertIsResetWithNothingSent();
        awaitAllReleased();
        assertThat(dialled).isEmpty();
        assertThat(cuts("replaced")).isEqualTo(1);
    }

    @Test
    void tunnelsThatHaveNotNamedAHostAreReset() throws IOException {
        List<Wire> actors = List.of(
                openTunnel(443),
                openTunnel(443).send(Arrays.copyOf(HELLO, 20)),
                openTunnel(80).send("GET / HT"));

        policies.revoke(Revocation.REMOVED);

        actors.forEach(Wire::assertIsResetWithNothingSent);
        awaitAllReleased();
        assertThat(cuts("removed")).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {80, 443})
    void aTunnelRevokedDuringDnsNeverDials(int port) throws Exception {
        CompletableFuture<Promise<List<InetAddress>>> lookup = new CompletableFuture<>();
        config = config.withNameLookup((loop, name) -> {
            lookup.complete(loop.newPromise());
            return lookup.join();
        });
        Wire actor = nameTheHost(port);
        Promise<List<InetAddress>> answer = lookup.get();

        policies.revoke(Revocation.REPLACED);
        actor.assertIsResetWithNothingSent();
        answer.setSuccess(List.of(PUBLIC));

        // Stopping runs the event loop dry, so the answer has been acted on by then.
        gateway().close();
        assertThat(dialled).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {80, 443})
    void aDialThatCompletesAfterTheRevocationIsResetUnused(int port) throws Exception {
        CompletableFuture<Runnable> finishDial = new CompletableFuture<>();
        config = config.withDialer((loop, address) -> {
            Promise<Tunnel> late = loop.newPromise();
            late.setUncancellable();
            var real = dialTestOrigin(loop, address);
            real.addListener(done -> finishDial.complete(() -> late.setSuccess(real.getNow())));
            return late;
        });
        Wire actor = nameTheHost(port);
        Wire origin = acceptOrigin();

        policies.revoke(Revocation.REPLACED);
        actor.assertIsResetWithNothingSent();
        finishDial.get().run();

        origin.assertIsResetWithNothingSent();
    }

    @Test
    void aDialInProgressIsCancelled() throws Exception {
        CompletableFuture<Promise<Tunnel>> dial = new CompletableFuture<>();
        config = config.withDialer((loop, address) -> {
            dial.complete(loop.newPromise());
            return dial.join();
        });
        nameTheHost(443);
        Promise<Tunnel> pending = dial.get();

        policies.revoke(Revocation.REPLACED);

        await().until(pending::isCancelled);
    }

    @Test
    void relaysResponsesAndKeptConnectionsAreResetOnBothSides() throws IOException {
        Ends relay = openRelay();
        Ends streaming = openExchange(GET);
        streaming.origin().send("HTTP/1.1 200 OK\r\n\r\npart");
        streaming.actor().readThrough("part");
        Ends kept = openKeptConnection();

        policies.revoke(Revocation.STALE);

        for (Ends ends : List.of(relay, streaming, kept)) {
            ends.actor().assertIsResetWithNothingSent();
            ends.origin().assertIsResetWithNothingSent();
        }
        awaitAllReleased();
        assertThat(cuts("stale")).isEqualTo(3);
    }

    @Test
    void anInvalidLeaseAdmitsNothingEvenBeforeItsCutArrives() throws IOException {
        Ends ends = openKeptConnection();
        Wire awaitingHello = openTunnel(443);

        policies.invalidate();

        ends.actor().send(GET).assertIsResetWithNothingSent();
        ends.origin().assertIsResetWithNothingSent();
        awaitingHello.send(HELLO).assertIsResetWithNothingSent();
        assertThat(dialled).hasSize(1);

        policies.revoke(Revocation.REMOVED);
        gateway().close();
        assertThat(cuts("removed")).isEqualTo(2);
    }

    // P7
    @Test
    void halfClosedTunnelsAreReset() throws IOException {
        Ends download = openRelay();
        download.actor().endOutput();
        download.origin().assertEnds();
        Ends upload = openRelay();
        upload.origin().endOutput();
        upload.actor().assertEnds();

        policies.revoke(Revocation.REPLACED);

        download.actor().assertIsResetWithNothingSent();
        upload.origin().assertIsResetWithNothingSent();
        awaitAllReleased();
    }

    // P8
    @Test
    void aStalledTunnelIsResetWithoutWaitingForItsReader() throws IOException {
        Ends ends = openRelay();
        Flood download = new Flood(ends.origin(), MORE_THAN_BUFFERS_HOLD);
        Future<?> writer = inBackground(download);
        download.awaitStall();

        policies.revoke(Revocation.REPLACED);

        awaitAllReleased();
        assertThat(writer).failsWithin(HOUR).withThrowableThat().withCauseInstanceOf(IOException.class);
        ends.actor().assertIsReset();
    }

    @Test
    void stoppingTheGatewayResetsItsTunnels() throws IOException {
        Ends ends = openRelay();

        gateway().close();

        ends.actor().assertIsResetWithNothingSent();
        ends.origin().assertIsResetWithNothingSent();
        assertThat(gateway().isReady()).isFalse();
    }

    // The origin never answers and the Actors never close, so only a cut can end any of these tunnels.
    @Test
    void noTunnelSurvivesRevocationsUnderChurn() throws Exception {
        int actors = 4;
        int tunnelsEach = 15;
        List<Future<?>> churn = new ArrayList<>();
        for (int i = 0; i < actors; i++) {
            int port = i % 2 == 0 ? 80 : 443;
            churn.add(inBackground(() -> {
                for (int n = 0; n < tunnelsEach; n++) {
                    String connect = connectTo("192.0.2.1:" + port);
                    Wire actor = reachGateway(ACTOR_TLS)
                            .send(connect + (port == 80 ? GET : new String(HELLO, StandardCharsets.ISO_8859_1)));
                    actor.assertIsReset();
                }
                return null;
            }));
        }

        await().atMost(Duration.ofSeconds(30)).until(() -> {
            policies.revoke(Revocation.REPLACED);
            return churn.stream().allMatch(Future::isDone);
        });

        for (Future<?> actor : churn) {
            actor.get();
        }
        awaitAllReleased();
    }

    private Wire nameTheHost(int port) throws IOException {
        return port == 80 ? openTunnel(port).send(GET) : openTunnel(port).send(HELLO);
    }
}
