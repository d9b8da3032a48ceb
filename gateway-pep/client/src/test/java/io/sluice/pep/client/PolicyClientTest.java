package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.A;
import static io.sluice.pep.client.Wire.B;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The client on its own thread, over real sockets. */
@Timeout(40)
class PolicyClientTest {
    private ScriptedEdge first;
    private ScriptedEdge second;
    private PolicyClient client;

    @BeforeEach
    void connectToTheFirstEdge() throws IOException {
        first = new ScriptedEdge(GrpcTransport.insecure());
        second = new ScriptedEdge(GrpcTransport.insecure());
        second.refuse(true);
        client = PolicyClient.connect(
                ClientConfig.of(List.of(first.address(), second.address()), GrpcTransport.insecure())
                        .withGrantWait(Duration.ofMillis(20)),
                new SimpleMeterRegistry());
        await().atMost(Duration.ofSeconds(30)).until(client::isReady);
    }

    @AfterEach
    void stop() {
        client.close();
        first.close();
        second.close();
    }

    // X1
    @Test
    void aDeletionDuringFailOverIsLearntFromTheNextEdge() {
        for (ScriptedEdge edge : List.of(first, second)) {
            edge.set(A, "g1");
            edge.set(B, "g1");
        }
        Request kept = Request.to(client, A).answered();
        Request deleted = Request.to(client, B).answered();
        second.set(B, null);

        first.refuse(true);
        second.refuse(false);

        await().until(() -> deleted.revocations().contains(Revocation.REMOVED));
        assertThat(kept.lease().isValid()).isTrue();
        assertThat(second.presented).containsOnly(Wire.at(3));
    }

    // X3
    @Test
    void anActorThatIsCreatedAfterItWasRefusedIsPushedUnasked() {
        assertThat(Request.to(client, A).answered().answer()).isEqualTo(Refusal.NO_POLICY);

        first.set(A, "g1");

        await().until(() -> Request.to(client, A).answer() instanceof Lease);
        assertThat(first.subscribed).containsExactly(A.toString());
    }

    // X6
    @Test
    void fiveHundredThreadsThatMissTogetherCauseOneSubscriptionAndNoDenial() throws Exception {
        first.set(A, "g1");
        CountDownLatch everyone = new CountDownLatch(500);
        ExecutorService threads = Executors.newFixedThreadPool(500);
        List<Future<Request>> requests = Stream.generate(() -> threads.submit(() -> {
                    everyone.countDown();
                    everyone.await();
                    return Request.to(client, A).answered();
                }))
                .limit(500)
                .toList();
        threads.shutdown();

        for (Future<Request> request : requests) {
            assertThat(request.get().generation()).isEqualTo("g1");
        }
        assertThat(first.subscribed).containsExactly(A.toString());
    }

    // X14, at the lookup
    @Test
    void noLeaseEscapesARevocationThatRacesWithIt() throws Exception {
        first.set(A, "g0");
        Request.to(client, A).answered();
        AtomicInteger generation = new AtomicInteger();
        Queue<Request> requests = new ConcurrentLinkedQueue<>();
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Future<Boolean>> churn = Stream.generate(() -> threads.submit(() -> {
                    for (int i = 0; i < 4_000; i++) {
                        requests.add(Request.to(client, A).answered());
                        if (i % 20 == 0) {
                            first.set(A, "g" + generation.incrementAndGet());
                        }
                    }
                    return true;
                }))
                .limit(4)
                .toList();
        threads.shutdown();
        for (Future<Boolean> thread : churn) {
            thread.get();
        }

        first.set(A, "last");

        // Asking a lease whether it is valid would revoke it, and hide a callback that was missed.
        await().until(() ->
                requests.stream().allMatch(request -> request.revocations().equals(List.of(Revocation.REPLACED))));
    }

    @Test
    void closingRevokesLeasesAndEndsTheStream() {
        first.set(A, "g1");
        Request held = Request.to(client, A).answered();

        client.close();

        assertThat(held.revocations()).containsExactly(Revocation.SHUTDOWN);
        assertThat(Request.to(client, A).answer()).isEqualTo(Refusal.SHUTDOWN);
        assertThat(client.isReady()).isFalse();
        await().until(() -> first.openStreams() == 0);
    }
}
